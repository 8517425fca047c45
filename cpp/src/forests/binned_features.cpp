#include "forests/binned_features.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"
#include "eoc/random.hpp"

namespace eoc::forests {
namespace {

constexpr Index kSampledRows = 4096;

// The upper ends of the bins, padded with infinity.
std::array<float, kBins> choose_edges(std::span<const float> values) {
  const Index n = std::ssize(values);
  std::vector<float> sample(std::min(n, kSampledRows));
  Random random(0);
  for (Index i = 0; i < std::ssize(sample); ++i) {
    sample[i] = values[n > kSampledRows ? random.below(n) : i];
  }
  std::ranges::sort(sample);
  // Sharing out what is left each time keeps one frequent value from using up the bins.
  std::array<float, kBins> edges;
  edges.fill(HUGE_VALF);
  auto next = sample.begin();
  for (Index bin = 0; bin < kBins - 1 && next != sample.end(); ++bin) {
    edges[bin] = next[(sample.end() - next) / (kBins - bin + 1)];
    next = std::upper_bound(next, sample.end(), edges[bin]);
  }
  return edges;
}

}  // namespace

BinnedFeatures::BinnedFeatures(MatrixView<const float> rows)
    : n_rows_(rows.rows),
      n_features_(rows.cols),
      bins_(rows.size()),
      lows_(kBins * rows.cols, HUGE_VALF),
      highs_(kBins * rows.cols, -HUGE_VALF) {
  parallel_for(n_features_, [&](Index feature, int) { bin_feature(rows, feature); });
}

void BinnedFeatures::bin_feature(MatrixView<const float> rows, Index feature) {
  std::vector<float> values(n_rows_);
  for (Index r = 0; r < n_rows_; ++r) values[r] = rows(r, feature);
  require(std::ranges::all_of(values, [](float value) { return std::isfinite(value); }), "Feature ",
          feature, " contains NaN or infinity.");
  const auto edges = choose_edges(values);
  float* lows = &lows_[feature * kBins];
  float* highs = &highs_[feature * kBins];
  for (Index r = 0; r < n_rows_; ++r) {
    Index bin = 0;
    for (Index step = kBins / 2; step > 0; step /= 2) {
      bin += step * (edges[bin + step - 1] < values[r]);
    }
    bins_[feature * n_rows_ + r] = static_cast<std::uint8_t>(bin);
    lows[bin] = std::min(lows[bin], values[r]);
    highs[bin] = std::max(highs[bin], values[r]);
  }
}

float BinnedFeatures::threshold(Index feature, Index lower, Index upper) const {
  const float low = highs_[feature * kBins + lower], high = lows_[feature * kBins + upper];
  const float middle = low / 2 + high / 2;
  return low <= middle && middle < high ? middle : low;
}

}  // namespace eoc::forests
