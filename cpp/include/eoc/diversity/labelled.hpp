// Members' outputs together with the truth.
#pragma once

#include <cstdint>
#include <span>

#include "eoc/buffer.hpp"
#include "eoc/views.hpp"

namespace eoc {

// Also the most rounds of greedy selection. Sums of this many margins or votes fit 32 bits.
inline constexpr Index kMaxJudgedMembers = 1'000'000;

struct Truth {
  std::span<const ClassCode> y;
  Index n_classes = 0;
  // Empty if all samples weigh the same.
  std::span<const double> weights = {};

  // Throws unless this describes outputs of the given shape.
  void check(Index n_samples, Index n_members) const;
};

// Sample weights as whole numbers, so that their sums are exact in any order. Whole weights keep
// their ratios exactly; others are rounded to 2^-46 of the total.
class FixedWeights {
 public:
  explicit FixedWeights(const Truth& truth);

  // Null if every weight is 1. Otherwise padded with zeros to a multiple of 512.
  const std::int64_t* data() const {
    return fixed_weights_.empty() ? nullptr : fixed_weights_.data();
  }
  std::int64_t operator[](Index sample) const {
    return fixed_weights_.empty() ? 1 : fixed_weights_[sample];
  }
  std::int64_t total() const { return total_; }
  double fraction(std::int64_t weight) const { return double(weight) / double(total_); }
  // In the units of the caller's weights.
  double as_given(std::int64_t weight) const { return double(weight) * unit_; }
  // The samples that count, or the sum of their weights if that is larger.
  double n_samples() const { return n_samples_; }

 private:
  Buffer<std::int64_t> fixed_weights_;
  std::int64_t total_;
  double n_samples_;
  double unit_ = 1;
};

}  // namespace eoc
