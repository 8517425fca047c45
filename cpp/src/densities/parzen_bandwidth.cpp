// Each member's bandwidth: the best of a geometric grid, refined by a parabola.
#include <array>
#include <cmath>
#include <numeric>

#include "densities/parzen_scan.hpp"
#include "eoc/checks.hpp"
#include "eoc/densities/parzen.hpp"
#include "eoc/parallel.hpp"

namespace eoc::densities {
namespace {

constexpr Index kCandidates = 8;
constexpr Index kScaleProbes = 16;
constexpr double kExponentTolerance = 1e-2;
// Among candidates that score alike, as on separable classes, this prefers the smoothest.
constexpr double kRewardPerStep = 1e-4;

using Grid = std::array<double, kCandidates>;

// The median of the roots of those squares that are positive and finite, or 0 if none is.
double typical_length(std::vector<double> squares) {
  std::erase_if(squares, [](double square) { return !(square > 0 && std::isfinite(square)); });
  if (squares.empty()) return 0;
  std::ranges::sort(squares);
  return std::sqrt(squares[squares.size() / 2]);
}

// From well under the distance to a nearest neighbour, up to the spread of one feature.
Grid candidates(const PoolLayout& layout, Index member, const Queries& probes, ParzenScan& scan) {
  const Subspace& columns = layout.member_columns[member];
  const Index count = std::min(kScaleProbes, probes.rows.rows);
  std::vector<Index> chosen(count);
  for (Index i = 0; i < count; ++i) chosen[i] = i * probes.rows.rows / count;
  std::vector<double> between(count);
  for (Index i = 0; i < count; ++i) {
    for (const Index column : columns) {
      const double gap = probes.rows(chosen[i], layout.features[column]) -
                         probes.rows(chosen[(i + count / 2) % count], layout.features[column]);
      between[i] += gap * gap;
    }
  }
  const double root = std::sqrt(static_cast<double>(columns.size()));
  const double near = typical_length(scan.nearest_apart(member, chosen));
  const double low =
      std::clamp(near > 0 ? near / (2 + 2 * root) : 1, kSmallestBandwidth, kLargestBandwidth / 16);
  const double high = std::clamp(typical_length(between) / root, 8 * low, kLargestBandwidth / 2);
  Grid grid;
  for (Index b = 0; b < kCandidates; ++b) {
    grid[b] = low * std::pow(high / low, static_cast<double>(b) / (kCandidates - 1));
  }
  return grid;
}

double brier_score(std::span<const double> scores, ClassCode truth) {
  const double total = std::accumulate(scores.begin(), scores.end(), 0.0);
  if (!(total > 0)) return 0;
  const double squares = std::inner_product(scores.begin(), scores.end(), scores.begin(), 0.0);
  return (squares / total - 2 * scores[truth]) / total + 1;
}

double best_bandwidth(const Grid& grid, const Grid& losses) {
  const Index best = std::ranges::min_element(losses) - losses.begin();
  if (best == 0 || best == kCandidates - 1) return grid[best];
  const double fall = losses[best - 1] - losses[best];
  const double rise = losses[best + 1] - losses[best];
  const double bandwidth =
      grid[best] * std::pow(grid[1] / grid[0], (fall - rise) / (2 * (fall + rise)));
  return std::isfinite(bandwidth) ? bandwidth : grid[best];
}

}  // namespace

std::vector<double> ParzenPool::choose_bandwidths(const Queries& probes,
                                                  std::span<const ClassCode> codes,
                                                  std::span<const double> weights) const {
  const PoolLayout& layout = model_->layout;
  const Index n_probes = probes.rows.rows;
  layout.check(probes);
  require(
      !probes.groups.empty() && std::ssize(codes) == n_probes && std::ssize(weights) == n_probes,
      "Choosing a bandwidth needs probes, each with a group, a label and a weight.");
  require_codes(codes, layout.n_classes);
  const double total_weight = std::accumulate(weights.begin(), weights.end(), 0.0);
  const Buckets positions_by_group = layout.positions_by_group(probes);
  std::vector<Index> all(n_probes);
  std::iota(all.begin(), all.end(), 0);

  std::vector<double> bandwidths(n_members());
  parallel_for(n_members(), [&](Index member, int) {
    ParzenScan scan(*model_, probes, positions_by_group);
    const Grid grid = candidates(layout, member, probes, scan);
    Grid losses;
    for (Index b = 0; b < kCandidates; ++b) losses[b] = -kRewardPerStep * static_cast<double>(b);
    for (Index first = 0; first < n_probes; first += kScanQueries) {
      const Index count = std::min(kScanQueries, n_probes - first);
      scan.run(member, std::span(all).subspan(first, count), grid, kExponentTolerance);
      for (Index i = 0; i < count; ++i) {
        const double fraction = weights[first + i] / total_weight;
        for (Index b = 0; b < kCandidates; ++b) {
          losses[b] += fraction * brier_score(scan.scores(i, b), codes[first + i]);
        }
      }
    }
    bandwidths[member] = best_bandwidth(grid, losses);
  });
  return bandwidths;
}

}  // namespace eoc::densities
