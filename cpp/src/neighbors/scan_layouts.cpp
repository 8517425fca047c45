#include <algorithm>
#include <cmath>
#include <numeric>

#include "neighbors/engine.hpp"

namespace eoc::neighbors {
namespace {

// Keeps byte scores within 32 bits.
constexpr Index kMaxByteFeatures = 30'000;
// Leading features with this fraction of the variance rule out nearly all blocks by themselves.
constexpr double kLeadingVariance = 0.995;

// How many of these descending spreads hold kLeadingVariance of the variance.
Index count_leading(std::span<const double> spreads) {
  if (!(spreads.front() > 0)) return std::ssize(spreads);
  std::vector<double> variances;
  for (const double spread : spreads) variances.push_back(std::pow(spread / spreads.front(), 2));
  std::partial_sum(variances.begin(), variances.end(), variances.begin());
  return 1 + std::ranges::lower_bound(variances, kLeadingVariance * variances.back()) -
         variances.begin();
}

// Bytes cannot tell rows apart if a step is not small beside a typical distance.
bool bytes_resolve(const TrainingSet& training, std::span<const Index> features,
                   const ScanFormat& format) {
  const double steps =
      format.precision == Precision::coarse ? format.largest_value : 2 * format.largest_value;
  double step = 0, squared_spread = 0;
  for (const Index f : features) {
    step = std::max(step, training.features[f].high / steps - training.features[f].low / steps);
  }
  for (const Index f : features) squared_spread += std::pow(training.features[f].spread / step, 2);
  return squared_spread > 6.0 * std::ssize(features);
}

}  // namespace

std::vector<ScanLayout> scan_layouts(const TrainingSet& training, const SearchSpec& spec,
                                     bool force_bytes) {
  const Index n_features = std::ssize(spec.features);
  const auto spread = [&](Index position) {
    return training.features[spec.features[position]].spread;
  };
  std::vector<Index> order(n_features);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, spread);
  std::vector<double> spreads(n_features);
  std::ranges::transform(order, spreads.begin(), spread);
  const Index n_leading = spec.k == 1 ? count_leading(spreads) : n_features;

  std::vector<ScanLayout> layouts;
  const auto offer = [&](const ScanKernels::Width* width) {
    const Index n_words = ceil_div(n_features, width->per_word);
    const Index leading_words = ceil_div(n_leading, width->per_word);
    layouts.push_back({width, order, n_words});
    if (8 * leading_words <= 7 * n_words) layouts.push_back({width, order, leading_words});
  };
  const auto& kernel = kernels<ScanKernels>();
  if (kernel.bytes && n_features <= kMaxByteFeatures &&
      (force_bytes || (n_features > 2 && bytes_resolve(training, spec.features, *kernel.bytes)))) {
    offer(kernel.bytes);
  }
  offer(kernel.shorts);
  return layouts;
}

}  // namespace eoc::neighbors
