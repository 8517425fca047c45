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
// With fewer features the windows cost more than the distances.
constexpr Index kLeastExpandedSize = 10;

double rate_of(double bandwidth) { return 0.5 / (bandwidth * bandwidth); }

}  // namespace

std::span<const Index> ParzenScan::left_out(Index query) const {
  if (queries_.groups.empty()) return {};
  return positions_by_group_[queries_.groups[query]];
}

template <class Real>
MatrixView<const Real> ParzenScan::gather(Index member, std::span<const Index> chosen) {
  const Subspace& columns = model_.layout.member_columns[member];
  auto& space = std::get<Workspace<Real>>(workspaces_);
  space.points.resize(chosen.size() * columns.size());
  const MatrixView<Real> points{space.points.data(), std::ssize(chosen), std::ssize(columns)};
  for (Index i = 0; i < points.rows; ++i) {
    Real squares = 0;
    for (Index j = 0; j < points.cols; ++j) {
      const double value = queries_.rows(chosen[i], model_.layout.features[columns[j]]);
      points(i, j) = model_.coordinate<Real>(value, columns[j]);
      squares += points(i, j) * points(i, j);
    }
    space.squared_lengths[i] = squares;
  }
  return points;
}

// Calls visit(i, chunk, distances, count) for each chosen query and chunk. Rows that are left out
// or are padding lie infinitely far.
template <class Real, class Visit>
void ParzenScan::for_each_chunk(Index member, std::span<const Index> chosen, Form form,
                                Visit visit) {
  const PoolLayout& layout = model_.layout;
  const Index* columns = layout.member_columns[member].data();
  const Index n_queries = std::ssize(chosen);
  const MatrixView<const Real> points = gather<Real>(member, chosen);
  auto& space = std::get<Workspace<Real>>(workspaces_);
  space.distances.resize(std::max(std::ssize(space.distances), n_queries * kDistanceStride));
  const MatrixView<Real> distances{space.distances.data(), n_queries, kDistanceStride};
  std::span<const Index> pending[kScanQueries];
  for (Index i = 0; i < n_queries; ++i) pending[i] = left_out(chosen[i]);

  const auto& kernel = kernels<ParzenKernels<Real>>();
  for (Index first = 0; first < layout.n_positions(); first += kChunkRows) {
    const Index count = std::min(kChunkRows, layout.n_positions() - first);
    const Index padded = round_up(count, kPanelRows);
    if (work_ += n_queries*(points.cols + 16); work_ > (1 << 16)) {
      poll_interrupt();
      work_ = 0;
    }
    const Panels<Real> panels{&model_.rows<Real>().panels[first * layout.n_columns()],
                              padded / kPanelRows, layout.n_columns()};
    if (form == Form::expanded) {
      space.scratch.resize(points.cols * kPanelRows);
      kernel.expanded_distances(panels, columns, points, space.squared_lengths,
                                space.scratch.data(), distances);
    } else {
      kernel.distances(panels, columns, points, distances);
    }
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
std::vector<double> ParzenScan::sum_windows(Index member, std::span<const Index> chosen, Form form,
                                            std::span<const Index> slots,
                                            std::span<const double> bandwidths) {
  const auto& kernel = kernels<ParzenKernels<Real>>();
  const Index n_classes = model_.layout.n_classes;
  for (const Index slot : slots)
    std::fill_n(scores(slot, 0).data(), n_bandwidths_ * n_classes, 0.0);
  std::vector<double> nearest(chosen.size(), kInfinity<double>);
  const auto add_chunk = [&](Index i, Index number, const Real* row, Index count) {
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
  };
  for_each_chunk<Real>(member, chosen, form, add_chunk);
  return nearest;
}

// Estimates the rounding in the exponents that matter, which are those near the smallest. It comes
// from the coordinates, and from sums whose size depends on the form.
double ParzenScan::float_rounding(Form form, Index size, double squared_length, double nearest,
                                  double bandwidth) {
  const double rate = rate_of(bandwidth);
  const double exponent = rate * std::abs(nearest) + 10;
  const double length = rate * squared_length;
  const double summed = exponent + (form == Form::expanded ? 3 * length : 0);
  return 0x1p-24 * (4 * std::sqrt(length * exponent) +
                    summed * (2 + std::sqrt(static_cast<double>(size)) / 2));
}

void ParzenScan::run(Index member, std::span<const Index> chosen,
                     std::span<const double> bandwidths, double tolerance) {
  const PoolLayout& layout = model_.layout;
  const Index size = std::ssize(layout.member_columns[member]);
  n_bandwidths_ = std::ssize(bandwidths);
  sums_.resize(chosen.size() * n_bandwidths_ * layout.n_classes);
  std::vector<Index> open(chosen.begin(), chosen.end()), slots(chosen.size());
  std::iota(slots.begin(), slots.end(), 0);

  const bool fits_float =
      model_.weights_fit_float && bandwidths.front() > 1e-15 && bandwidths.back() < 1e10;
  for (const Form form : {Form::expanded, Form::differences}) {
    if (!fits_float || (form == Form::expanded && size < kLeastExpandedSize)) continue;
    const auto nearest = sum_windows<float>(member, open, form, slots, bandwidths);
    const float* lengths = std::get<Workspace<float>>(workspaces_).squared_lengths;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < open.size(); ++i) {
      open[kept] = open[i];
      slots[kept] = slots[i];
      kept += !(float_rounding(form, size, lengths[i], nearest[i], bandwidths[0]) <= tolerance);
    }
    if (kept == 0) return;
    open.resize(kept);
    slots.resize(kept);
  }
  const auto nearest = sum_windows<double>(member, open, Form::differences, slots, bandwidths);
  for (std::size_t i = 0; i < open.size(); ++i) {
    require(std::isfinite(nearest[i]) || std::ssize(left_out(open[i])) == layout.n_positions(),
            "The distances from row ", open[i], " overflow float64. Scale the features.");
  }
}

std::span<double> ParzenScan::scores(Index query, Index bandwidth) {
  const Index n_classes = model_.layout.n_classes;
  return std::span(sums_).subspan((query * n_bandwidths_ + bandwidth) * n_classes, n_classes);
}

std::vector<double> ParzenScan::nearest_apart(Index member, std::span<const Index> chosen) {
  const auto& kernel = kernels<ParzenKernels<double>>();
  std::vector<double> nearest(chosen.size(), kInfinity<double>);
  for_each_chunk<double>(member, chosen, Form::differences,
                         [&](Index i, Index, double* row, Index count) {
                           if (kernel.smallest(row, count) == 0)
                             std::replace(row, row + count, 0.0, kInfinity<double>);
                           nearest[i] = std::min(nearest[i], kernel.smallest(row, count));
                         });
  return nearest;
}

}  // namespace eoc::densities
