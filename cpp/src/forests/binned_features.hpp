#pragma once

#include <cstdint>
#include <vector>

#include "eoc/buffer.hpp"
#include "eoc/views.hpp"

namespace eoc::forests {

inline constexpr Index kBins = 256;

// Each feature's values as the numbers of ascending bins, which hold about equally many rows.
class BinnedFeatures {
 public:
  explicit BinnedFeatures(MatrixView<const float> rows);

  Index size() const { return n_features_; }
  const std::uint8_t* column(Index feature) const { return bins_.data() + feature * n_rows_; }
  // A value midway between two occupied bins, which no value of the lower one exceeds.
  float threshold(Index feature, Index lower, Index upper) const;

 private:
  void bin_feature(MatrixView<const float> rows, Index feature);

  Index n_rows_;
  Index n_features_;
  Buffer<std::uint8_t> bins_;
  std::vector<float> lows_, highs_;
};

}  // namespace eoc::forests
