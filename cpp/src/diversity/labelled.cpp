#include "eoc/diversity/labelled.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"

namespace eoc {

void Truth::check(Index n_rows, Index n_members) const {
  require(n_rows >= 1 && n_rows == std::ssize(y), "Expected one label for each of ", n_rows,
          " samples, and at least one; got ", y.size(), ".");
  require(n_members >= 1 && n_members <= kMaxJudgedMembers,
          "The number of members must be between 1 and ", kMaxJudgedMembers, "; got ", n_members,
          ".");
  require_codes(y, n_classes);
  require(std::isnormal(require_weights(weights, n_rows)), "The sample weights are too small.");
}

FixedWeights::FixedWeights(const Truth& truth)
    : total_(std::ssize(truth.y)), n_samples_(static_cast<double>(total_)) {
  if (truth.weights.empty()) return;
  double sum = 0;
  for (const double weight : truth.weights) sum += weight;
  const double unit = std::ldexp(1.0, std::ilogb(sum));
  unit_ = unit * 0x1p-45;
  fixed_weights_.resize(round_up(total_, 512));
  std::atomic<std::int64_t> total = 0, n_weighed = 0;
  parallel_ranges(std::ssize(truth.weights), 1 << 16, [&](Index begin, Index end, int) {
    std::int64_t weight = 0, n = 0;
    for (Index i = begin; i < end; ++i) {
      if (truth.weights[i] == 0) continue;
      weight += fixed_weights_[i] =
          static_cast<std::int64_t>(std::max(1.0, truth.weights[i] / unit * 0x1p45 + 0.5));
      ++n;
    }
    total += weight;
    n_weighed += n;
  });
  total_ = total;
  n_samples_ = std::max(static_cast<double>(n_weighed), sum);
}

}  // namespace eoc
