#include "densities/parzen_model.hpp"

#include <cmath>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"

namespace eoc::densities {
namespace {

constexpr Index kCenterSample = 127;

// The median of a sample, which outliers do not move.
double column_center(const FeatureView& rows, const PoolLayout& layout, Index column) {
  std::vector<double> sample(std::min(kCenterSample, layout.n_positions()));
  for (Index i = 0; i < std::ssize(sample); ++i) {
    const Index position = i * layout.n_positions() / std::ssize(sample);
    const double value = rows(layout.rows[position], layout.features[column]);
    sample[i] = std::isfinite(value) ? value : 0;
  }
  std::ranges::nth_element(sample, sample.begin() + std::ssize(sample) / 2);
  return sample[sample.size() / 2];
}

template <class Real>
PackedRows<Real> pack(const ParzenModel& model, const FeatureView& rows) {
  const PoolLayout& layout = model.layout;
  const Index padded = round_up(layout.n_positions(), kPanelRows);
  PackedRows<Real> packed{Buffer<Real>(padded * layout.n_columns()),
                          Buffer<Real>(padded + kPanelRows)};
  const double heaviest = std::ranges::max(layout.weights);
  parallel_ranges(layout.n_positions(), kChunkRows, [&](Index begin, Index end, int) {
    for (Index p = begin; p < end; ++p) {
      packed.weights[p] = static_cast<Real>(layout.weights[p] / heaviest);
      Real* lane = &packed.panels[(p - p % kPanelRows) * layout.n_columns() + p % kPanelRows];
      for (Index j = 0; j < layout.n_columns(); ++j) {
        const double value = rows(layout.rows[p], layout.features[j]);
        require(std::isfinite(value), "The training rows contain NaN or infinity.");
        lane[j * kPanelRows] = model.coordinate<Real>(value, j);
      }
    }
  });
  return packed;
}

}  // namespace

ParzenModel::ParzenModel(const TrainingSet& training, const std::vector<Subspace>& subspaces)
    : layout(training, subspaces),
      weights_fit_float(std::ranges::min(layout.weights) >
                        1e-12 * std::ranges::max(layout.weights)) {
  require_memory(12.0 * static_cast<double>(round_up(layout.n_positions(), kPanelRows)) *
                     static_cast<double>(layout.n_columns()),
                 "The pool's training rows");
  for (Index j = 0; j < layout.n_columns(); ++j) {
    centers.push_back(column_center(training.rows, layout, j));
  }
  for (Index first = 0; first < layout.n_positions(); first += kChunkRows) {
    const Index end = std::min(first + kChunkRows, layout.n_positions());
    Chunk& chunk = chunks.emplace_back(Chunk{layout.codes[first], {}});
    for (Index c = chunk.first_class; c <= layout.codes[end - 1]; ++c) {
      chunk.ends.push_back(std::min(layout.class_starts[c + 1], end) - first);
    }
  }
  packed = {pack<float>(*this, training.rows), pack<double>(*this, training.rows)};
}

}  // namespace eoc::densities
