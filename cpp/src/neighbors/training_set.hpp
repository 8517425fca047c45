#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "eoc/views.hpp"

namespace eoc::neighbors {

struct FeatureSummary {
  double low;
  double high;
  // From a sample of the rows.
  double median;
  double spread;  // the mean distance from the median
};

// The training rows, and what every subspace's search needs to know about them.
struct TrainingSet {
  TrainingSet(FeatureView rows, std::span<const ClassCode> labels, std::span<const double> weights);

  Index size() const { return std::ssize(by_class); }

  void require_neighbors(Index k) const;
  bool is_usable(Index row) const { return weights.empty() || weights[row] > 0; }
  // Row i of a fixed pseudo-random sample, with replacement.
  std::int32_t sampled_row(Index i) const;
  bool have_one_class(std::span<const std::int64_t> some) const {
    const ClassCode first = labels[some.front()];
    return std::ranges::all_of(some, [&](std::int64_t row) { return labels[row] == first; });
  }

  FeatureView rows;
  std::vector<ClassCode> labels;
  std::vector<double> weights;  // empty, or scaled to at most 1
  std::vector<FeatureSummary> features;
  // Two orders of the rows that have weight. The second keeps rows that were adjacent, and so
  // perhaps alike, out of each other's block.
  std::vector<std::int32_t> by_class;
  std::vector<std::int32_t> interleaved;
};

// Copies these features of these rows to out[feature * stride + i].
void gather_columns(FeatureView from, std::span<const std::int32_t> rows,
                    std::span<const Index> features, double* out, Index stride);

// Starts to load these features of a short list of rows into the cache.
void prefetch_rows(FeatureView from, std::span<const std::int64_t> rows,
                   std::span<const Index> features);

// Squared distances from `point` to these rows, as the definition computes them.
void exact_distances(FeatureView from, std::span<const std::int64_t> rows,
                     std::span<const Index> features, const double* point, double* out);

}  // namespace eoc::neighbors
