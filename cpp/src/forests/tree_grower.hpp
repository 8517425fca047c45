#pragma once

#include <array>

#include "eoc/forests.hpp"
#include "eoc/random.hpp"
#include "forests/binned_features.hpp"

namespace eoc::forests {

// n log n for each count up to `max_count`, in fixed point, so that sums do not depend on their
// order.
std::vector<std::int64_t> entropy_table(Index max_count);

// Grows one tree until its leaves are pure, on the splits that remove the most entropy.
class TreeGrower {
 public:
  TreeGrower(const BinnedFeatures& features, const ForestRows& rows,
             std::span<const std::int64_t> entropies, Index split_features, Random& random);

  // `sample` may repeat rows, and is reordered. Adds each split's gain to its feature's.
  GrownTree grow(std::span<std::int32_t> sample, std::span<std::int64_t> gains);

 private:
  using Part = std::span<std::int32_t>;

  struct Split {
    std::int64_t gain = INT64_MIN;
    Index feature = -1;
    Index lower_bin = 0;
    Index upper_bin = 0;
  };

  void count_classes(Part part);
  Split best_split(Part part);
  bool try_feature(Part part, Index feature, Split& best);
  Index sort_into_bins(Part part, Index feature);
  Index partition(Part part, const Split& split);

  const BinnedFeatures& features_;
  std::span<const ClassCode> labels_;
  const std::int64_t* entropies_;
  Index split_features_;
  Random& random_;
  std::vector<Index> feature_order_;
  Index unpolled_ = 0;

  // The node's classes are numbered in order of appearance.
  std::vector<ClassCode> present_;
  std::vector<std::int32_t> number_of_, totals_, on_left_;
  Buffer<ClassCode> numbers_;

  // The node's rows in the order of one feature: each one's bin, above its class number.
  Buffer<std::uint32_t> keys_, sorted_;
  std::array<std::int32_t, kBins> places_ = {};
  Buffer<std::int32_t> spare_;
};

}  // namespace eoc::forests
