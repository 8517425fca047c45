#include "neighbors/training_set.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

#include "eoc/checks.hpp"
#include "eoc/grouped.hpp"
#include "eoc/parallel.hpp"
#include "eoc/random.hpp"
#include "kernels/scan.hpp"

namespace eoc::neighbors {
namespace {

constexpr Index kMedianSample = 31;
constexpr Index kSpreadSample = 400;

template <class Real>
Real read(const std::byte* item) {
  Real value;
  std::memcpy(&value, item, sizeof value);
  return value;
}

template <class Action>
void with_real(FeatureView view, Action action) {
  view.item_size == sizeof(float) ? action(float{}) : action(double{});
}

// Calls visit(first, count, starts) on several rows at a time, so that their loads from memory
// overlap. The last row fills any places that are left.
template <Index size, class Row, class Visit>
void in_sets(FeatureView from, std::span<const Row> rows, Visit visit) {
  const Index n = std::ssize(rows);
  for (Index i = 0; i < n; i += size) {
    const std::byte* starts[size];
    for (Index j = 0; j < size; ++j) starts[j] = from.item(rows[std::min(i + j, n - 1)], 0);
    visit(i, std::min(size, n - i), starts);
  }
}

template <class Real>
void find_ranges(FeatureView rows, std::span<FeatureSummary> features) {
  constexpr Real infinity = std::numeric_limits<Real>::infinity();
  struct Ranges {
    std::vector<Real> low, high, nan_check;
  };
  const Index n = rows.cols;
  std::vector<Ranges> ranges(
      max_threads(), {std::vector(n, infinity), std::vector(n, -infinity), std::vector<Real>(n)});
  parallel_ranges(rows.rows, (1 << 18) / n, [&](Index begin, Index end, int thread) {
    Real* __restrict low = ranges[thread].low.data();
    Real* __restrict high = ranges[thread].high.data();
    Real* __restrict nan_check = ranges[thread].nan_check.data();
    const auto widen = [&](const std::byte* row, Index stride) {
      for (Index f = 0; f < n; ++f) {
        const Real value = read<Real>(row + f * stride);
        low[f] = std::min(low[f], value);
        high[f] = std::max(high[f], value);
        nan_check[f] += value * 0;
      }
    };
    for (Index r = begin; r < end; ++r) {
      // A constant stride lets the usual layout vectorise.
      rows.col_stride == sizeof(Real) ? widen(rows.item(r, 0), sizeof(Real))
                                      : widen(rows.item(r, 0), rows.col_stride);
    }
  });
  for (Index f = 0; f < n; ++f) {
    features[f] = {infinity, -infinity, 0, 0};
    for (const Ranges& range : ranges) {
      require(range.nan_check[f] == 0, "Feature ", f, " contains NaN or infinity.");
      features[f].low = std::min<double>(features[f].low, range.low[f]);
      features[f].high = std::max<double>(features[f].high, range.high[f]);
    }
  }
}

void summarise_sample(TrainingSet& training) {
  const Index n_sampled = std::clamp(training.size() / 8, kMedianSample, kSpreadSample);
  std::vector<std::int32_t> rows(n_sampled);
  for (Index i = 0; i < n_sampled; ++i) rows[i] = training.sampled_row(i);
  std::vector<double> sample(n_sampled);
  for (Index f = 0; f < training.rows.cols; ++f) {
    gather_columns(training.rows, rows, {&f, 1}, sample.data(), n_sampled);
    std::nth_element(sample.begin(), sample.begin() + kMedianSample / 2,
                     sample.begin() + kMedianSample);
    const double median = sample[kMedianSample / 2], weight = 1.0 / n_sampled;
    double spread = 0;
    for (const double value : sample) spread += std::abs(value * weight - median * weight);
    training.features[f].median = median;
    training.features[f].spread = spread;
  }
}

std::vector<std::int32_t> sort_by_class(std::span<const std::int32_t> rows,
                                        std::span<const ClassCode> labels) {
  std::vector<Index> starts;
  std::vector<std::int32_t> sorted(rows.size());
  const auto class_of = [&](std::int32_t row) { return labels[row]; };
  sort_by_key(rows, std::ranges::max(labels) + 1, class_of, starts, sorted.data());
  return sorted;
}

std::vector<std::int32_t> interleave(std::span<const std::int32_t> rows) {
  const Index n = std::ssize(rows), stride = ceil_div(n, kBlockRows);
  std::vector<std::int32_t> order;
  order.reserve(n);
  for (Index first = 0; first < stride; ++first) {
    for (Index i = first; i < n; i += stride) order.push_back(rows[i]);
  }
  return order;
}

}  // namespace

TrainingSet::TrainingSet(FeatureView view, std::span<const ClassCode> row_labels,
                         std::span<const double> row_weights)
    : rows(view),
      labels(row_labels.begin(), row_labels.end()),
      weights(row_weights.begin(), row_weights.end()),
      features(view.cols) {
  constexpr Index kMaxRows = Index{1} << 30;
  require(rows.rows >= 1 && rows.rows <= kMaxRows && rows.cols >= 1, "A pool needs 1 to ", kMaxRows,
          " training rows and at least one feature.");
  require(std::ssize(labels) == rows.rows, "There must be one label for each training row.");
  require_weights(weights, rows.rows);
  const double heaviest = weights.empty() ? 1 : std::ranges::max(weights);
  for (double& weight : weights) weight /= heaviest;
  std::vector<std::int32_t> usable;
  for (std::int32_t row = 0; row < rows.rows; ++row) {
    if (is_usable(row)) usable.push_back(row);
  }
  by_class = sort_by_class(usable, labels);
  interleaved = interleave(usable);

  with_real(rows, [&]<class Real>(Real) { find_ranges<Real>(rows, features); });
  summarise_sample(*this);
}

void TrainingSet::require_neighbors(Index k) const {
  require(k >= 1 && k <= size(), "n_neighbors must be between 1 and the n_samples=", size(),
          " training rows; got ", k, ".");
}

std::int32_t TrainingSet::sampled_row(Index i) const { return by_class[Random(i).below(size())]; }

void gather_columns(FeatureView from, std::span<const std::int32_t> rows,
                    std::span<const Index> features, double* out, Index stride) {
  constexpr Index kLine = 64 / sizeof(double);
  with_real(from, [&]<class Real>(Real) {
    in_sets<kLine>(from, rows, [&](Index first, Index count, const std::byte* const* starts) {
      double* column = out + first;
      for (const Index f : features) {
        const Index offset = f * from.col_stride;
        if (count == kLine) {
          for (Index j = 0; j < kLine; ++j) column[j] = read<Real>(starts[j] + offset);
        } else {
          for (Index j = 0; j < count; ++j) column[j] = read<Real>(starts[j] + offset);
        }
        column += stride;
      }
    });
  });
}

void prefetch_rows(FeatureView from, std::span<const std::int64_t> rows,
                   std::span<const Index> features) {
  // Beyond these limits the processor fetches ahead by itself, or the cache would overflow.
  constexpr Index kLineBytes = 64, kMaxLines = 24, kMaxRows = 16;
  const Index n_bytes = (features.back() - features.front()) * from.col_stride;
  const bool compact = n_bytes >= 0 && n_bytes < kLineBytes * std::ssize(features);
  const Index n_lines =
      std::min(kMaxLines, compact ? 1 + ceil_div(n_bytes, kLineBytes) : std::ssize(features));
  for (const auto row : rows.first(std::min(kMaxRows, std::ssize(rows)))) {
    const std::byte* first = from.item(row, features.front());
    for (Index i = 0; i < n_lines; ++i) {
      __builtin_prefetch(compact ? first + std::min(i * kLineBytes, n_bytes)
                                 : from.item(row, features[i]));
    }
  }
}

void exact_distances(FeatureView from, std::span<const std::int64_t> rows,
                     std::span<const Index> features, const double* point, double* out) {
  with_real(from, [&]<class Real>(Real) {
    in_sets<4>(from, rows, [&](Index first, Index count, const std::byte* const* starts) {
      double sums[4] = {};
      for (std::size_t f = 0; f < features.size(); ++f) {
        const Index offset = features[f] * from.col_stride;
        for (Index j = 0; j < 4; ++j) {
          const double difference = point[f] - read<Real>(starts[j] + offset);
          sums[j] += difference * difference;
        }
      }
      for (Index j = 0; j < count; ++j) out[first + j] = sums[j];
    });
  });
}

}  // namespace eoc::neighbors
