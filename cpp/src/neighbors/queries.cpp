#include "neighbors/queries.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"

namespace eoc::neighbors {
namespace {

// Differences below twice this cannot overflow, however many are squared and added.
constexpr double kSafeMagnitude = 1e140;

bool is_safe(double value) { return std::abs(value) < kSafeMagnitude; }

// Magnitudes order as their bits do, and NaN comes last. Subtracting them vectorises everywhere.
bool all_safe(const double* values, Index n) {
  std::int64_t signs = -1;
  for (Index i = 0; i < n; ++i) {
    signs &= std::bit_cast<std::int64_t>(std::abs(values[i])) -
             std::bit_cast<std::int64_t>(kSafeMagnitude);
  }
  return signs < 0;
}

std::vector<std::int32_t> in_order(std::span<const std::int32_t> groups,
                                   std::span<const std::int32_t> order) {
  std::vector<std::int32_t> arranged(round_up(std::ssize(order), kBlockRows));
  std::ranges::transform(order, arranged.begin(), [&](std::int32_t row) { return groups[row]; });
  return arranged;
}

}  // namespace

std::optional<RowGroups> arrange_groups(const TrainingSet& training, LeftOutGroups left_out,
                                        Index n_queries, Index k) {
  if (left_out.training.empty()) return std::nullopt;
  const Index n = training.rows.rows;
  const auto in_range = [n](std::int32_t group) { return group >= 0 && group < n; };
  require(std::ssize(left_out.training) == n && std::ssize(left_out.queries) == n_queries &&
              std::ranges::all_of(left_out.training, in_range) &&
              std::ranges::all_of(left_out.queries, in_range),
          "Each training row and each query needs a group number from 0 to ", n - 1, ".");
  std::vector<Index> sizes(n);
  for (const auto row : training.by_class) ++sizes[left_out.training[row]];
  Index largest = 0;
  for (const auto group : left_out.queries) largest = std::max(largest, sizes[group]);
  require(k <= training.size() - largest, "n_neighbors=", k, " is more than the ",
          training.size() - largest,
          " training rows that remain when a row or its group is left out.");
  return RowGroups{left_out.training, in_order(left_out.training, training.by_class),
                   in_order(left_out.training, training.interleaved)};
}

void QueryColumns::load(const TrainingSet& training, FeatureView queries,
                        std::span<const std::int32_t> groups, std::span<const Index> features,
                        Index first, Index count, Index step) {
  training_ = &training;
  const Index padded = round_up(count, kTileQueries);
  // A stride that is a power of two would put every column in the same cache sets.
  const Index stride = padded + 8;
  rows_.resize(count);
  groups_.resize(padded);
  for (Index i = 0; i < count; ++i) {
    rows_[i] = static_cast<std::int32_t>(first + i * step);
    if (!groups.empty()) groups_[i] = groups[rows_[i]];
  }
  double* values = ensure_size(values_, stride * std::ssize(features));
  gather_columns(queries, rows_, features, values, stride);
  column_of_.resize(queries.cols);
  may_overflow_ = false;
  for (const Index f : features) {
    column_of_[f] = values;
    std::fill(values + count, values + padded, values[0]);
    if (!all_safe(values, padded)) {
      require(std::all_of(values, values + count, [](double v) { return std::isfinite(v); }),
              "Feature ", f, " contains NaN or infinity.");
      may_overflow_ = true;
    }
    may_overflow_ |= !is_safe(training.features[f].low) || !is_safe(training.features[f].high);
    values += stride;
  }
}

QueryBatch QueryColumns::batch(const SearchSpec& spec, const RowGroups* row_groups,
                               std::vector<const double*>& columns) const {
  columns.resize(spec.features.size());
  std::ranges::transform(spec.features, columns.begin(), [&](Index f) { return column_of_[f]; });
  const QueryBatch batch{columns.data(), std::ssize(rows_), row_groups, groups_.data()};
  if (may_overflow_) check_overflow(spec, batch);
  return batch;
}

void QueryColumns::check_overflow(const SearchSpec& spec, const QueryBatch& batch) const {
  const std::vector<std::int64_t> rows(training_->by_class.begin(), training_->by_class.end());
  std::vector<double> distances(rows.size());
  Scratch scratch;
  for (Index q = 0; q < batch.count; ++q) {
    poll_interrupt();
    exact_distances(training_->rows, rows, spec.features,
                    scratch.point_of(batch, q, std::ssize(spec.features)), distances.data());
    require(std::isfinite(std::ranges::max(distances)), "A squared distance from row ", rows_[q],
            " overflows float64. Scale the features down.");
  }
}

}  // namespace eoc::neighbors
