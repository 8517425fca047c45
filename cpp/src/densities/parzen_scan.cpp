#include "densities/parzen_scan.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"

namespace eoc::densities {
namespace {

template <class Real>
constexpr Real kInfinity = std::numeric_limits<Real>::infinity();
// Rows a power of two apart would compete for the same cache sets.
constexpr Index kDistanceStride = kChunkRows + kPanelRows + 16;

double rate_of(double bandwidth) { return 0.5 / (bandwidth * bandwidth); }

}  // namespace

std::span<const Index> ParzenScan::left_out(Index query) const {
  if (queries_.groups.empty()) return {};
  return positions_by_group_[queries_.groups[query]];
}

// Calls visit(i, chunk, distances, count) for each chosen query and chunk. Rows that are left out
// or are padding lie infinitely far.
template <class Real, class Visit>
void ParzenScan::for_each_chunk(Index member, std::span<const Index> chosen, Visit visit) {
  const PoolLayout& layout = model_.layout;
  const Subspace& columns = layout.member_columns[member];
  const Index n_queries = std::ssize(chosen);
  auto& space = std::get<Workspace<Real>>(workspaces_);
  space.points.resize(n_queries * columns.size());
  if (std::ssize(space.distances) < n_queries * kDistanceStride) {
    space.distances.resize(n_queries * kDistanceStride);
  }
  const MatrixView<Real> points{space.points.data(), n_queries, std::ssize(columns)};
  const MatrixView<Real> distances{space.distances.data(), n_queries, kDistanceStride};
  std::span<const Index> pending[kScanQueries];
  for (Index i = 0; i < n_queries; ++i) {
    pending[i] = left_out(chosen[i]);
    for (Index j = 0; j < points.cols; ++j) {
      const double value = queries_.rows(chosen[i], layout.features[columns[j]]);
      points(i, j) = model_.coordinate<Real>(value, columns[j]);
    }
  }

  const auto& kernel = kernels<ParzenKernels<Real>>();
  for (Index first = 0; first < layout.n_positions(); first += kChunkRows) {
    const Index count = std::min(kChunkRows, layout.n_positions() - first);
    const Index padded = round_up(count, kPanelRows);
    if (work_ += n_queries*(points.cols + 16); work_ > (1 << 16)) {
      poll_interrupt();
      work_ = 0;
    }
    kernel.distances({&model_.rows<Real>().panels[first * layout.n_columns()], padded / kPanelRows,
                      layout.n_columns()},
                     columns.data(), points, distances);
    for (Index i = 0; i < n_queries; ++i) {
      Real* row = distances.row(i);
      std::fill(row + count, row + padded, kInfinity<Real>);
      for (auto& rest = pending[i]; !rest.empty() && rest[0] < first + count;
           rest = rest.subspan(1)) {
        row[rest[0] - first] = kInfinity<Real>;
      }
      visit(i, first / kChunkRows, row, padded);
    }
  }
}

// Windows are taken relative to the nearest row so far, so that they never all underflow. Returns
// each query's smallest squared distance.
template <class Real>
std::vector<double> ParzenScan::sum_windows(Index member, std::span<const Index> chosen,
                                            std::span<const Index> slots,
                                            std::span<const double> bandwidths) {
  const auto& kernel = kernels<ParzenKernels<Real>>();
  const Index n_classes = model_.layout.n_classes;
  for (const Index slot : slots)
    std::fill_n(scores(slot, 0).data(), n_bandwidths_ * n_classes, 0.0);
  std::vector<double> nearest(chosen.size(), kInfinity<double>);
  for_each_chunk<Real>(member, chosen, [&](Index i, Index number, const Real* row, Index count) {
    const double before = nearest[i];
    const double here = kernel.smallest(row, count);
    if (!(here < kInfinity<double>)) return;
    nearest[i] = std::min(before, here);
    const auto& chunk = model_.chunks[number];
    const WindowRows<Real> rows{row, &model_.rows<Real>().weights[number * kChunkRows],
                                chunk.ends.data(), std::ssize(chunk.ends)};
    for (Index b = 0; b < n_bandwidths_; ++b) {
      const double rate = rate_of(bandwidths[b]);
      double* sums = scores(slots[i], b).data();
      if (here < before && before < kInfinity<double>) {
        const double shrink = std::exp((here - before) * rate);
        for (Index c = 0; c <= chunk.first_class; ++c) sums[c] *= shrink;
      }
      kernel.add_windows(rows, static_cast<Real>(nearest[i]), static_cast<Real>(rate),
                         sums + chunk.first_class);
    }
  });
  return nearest;
}

// Estimates the rounding in the exponents that matter, which are those near the smallest: that of
// the coordinates, and that of the sum of squares.
bool ParzenScan::float_suffices(Index slot, Index size, double nearest, double bandwidth,
                                double tolerance) const {
  const float* point = &std::get<Workspace<float>>(workspaces_).points[slot * size];
  double largest = 0;
  for (Index j = 0; j < size; ++j) largest = std::max<double>(largest, std::abs(point[j]));
  const double rate = rate_of(bandwidth);
  const double exponent = rate * nearest + 10;
  const double units = 4 * largest * std::sqrt(rate * exponent) +
                       exponent * (2 + std::sqrt(static_cast<double>(size)) / 2);
  return units * 0x1p-24 <= tolerance;
}

void ParzenScan::run(Index member, std::span<const Index> chosen,
                     std::span<const double> bandwidths, double tolerance) {
  const PoolLayout& layout = model_.layout;
  n_bandwidths_ = std::ssize(bandwidths);
  sums_.resize(chosen.size() * n_bandwidths_ * layout.n_classes);
  std::vector<Index> slots(chosen.size());
  std::iota(slots.begin(), slots.end(), 0);
  if (model_.weights_fit_float && bandwidths.front() > 1e-15 && bandwidths.back() < 1e15) {
    const auto nearest = sum_windows<float>(member, chosen, slots, bandwidths);
    const Index size = std::ssize(layout.member_columns[member]);
    std::erase_if(slots, [&](Index slot) {
      return float_suffices(slot, size, nearest[slot], bandwidths.front(), tolerance);
    });
    if (slots.empty()) return;
  }
  std::vector<Index> again;
  for (const Index slot : slots) again.push_back(chosen[slot]);
  const auto nearest = sum_windows<double>(member, again, slots, bandwidths);
  for (Index i = 0; i < std::ssize(again); ++i) {
    require(std::isfinite(nearest[i]) || std::ssize(left_out(again[i])) == layout.n_positions(),
            "The distances from row ", again[i], " overflow float64. Scale the features.");
  }
}

std::span<double> ParzenScan::scores(Index query, Index bandwidth) {
  const Index n_classes = model_.layout.n_classes;
  return std::span(sums_).subspan((query * n_bandwidths_ + bandwidth) * n_classes, n_classes);
}

std::vector<double> ParzenScan::nearest_apart(Index member, std::span<const Index> chosen) {
  const auto& kernel = kernels<ParzenKernels<double>>();
  std::vector<double> nearest(chosen.size(), kInfinity<double>);
  for_each_chunk<double>(member, chosen, [&](Index i, Index, double* row, Index count) {
    if (kernel.smallest(row, count) == 0) std::replace(row, row + count, 0.0, kInfinity<double>);
    nearest[i] = std::min(nearest[i], kernel.smallest(row, count));
  });
  return nearest;
}

}  // namespace eoc::densities
