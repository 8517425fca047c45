#include "eoc/fusion/templates.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"
#include "kernels/linear.hpp"

namespace eoc::fusion {
namespace {

// -d / s is, but for a term that all classes share, gain x (row . template) + bias.
struct Scaling {
  double gain;
  std::vector<double> bias;
};

Scaling find_scaling(std::vector<double> squared_lengths, std::span<const double> class_weights,
                     double mean_square) {
  const double total = std::accumulate(class_weights.begin(), class_weights.end(), 0.0);
  const double explained =
      std::inner_product(class_weights.begin(), class_weights.end(), squared_lengths.begin(), 0.0);
  // Members that never err leave no scatter at all.
  const double scatter = std::max(mean_square - explained / total, 1e-3 * mean_square);
  Scaling scaling{2 / scatter, std::move(squared_lengths)};
  for (std::size_t c = 0; c < class_weights.size(); ++c) {
    scaling.bias[c] = class_weights[c] > 0 ? -scaling.bias[c] / scatter : -HUGE_VAL;
  }
  return scaling;
}

template <class Real>
Templates sum_rows(CubeView<const Real> cube, Index begin, Index end,
                   std::span<const ClassCode> target, std::span<const double> weights,
                   const RowCheck& check) {
  const Index width = cube.members * cube.classes;
  Templates sums{std::vector<double>(cube.classes * width), std::vector<double>(cube.classes)};
  const Index step = ceil_div(1 << 14, width);
  for (Index first = begin; first < end; first += step) {
    const Index n = std::min(step, end - first);
    if (check) check(first, first + n);
    const double* shares = weights.empty() ? nullptr : &weights[first];
    sums.mean_square += kernels<LinearKernels<Real>>().add_by_class(
        {cube.at(first), n, width}, &target[first], shares, sums.means.data());
    for (Index r = 0; r < n; ++r) sums.class_weights[target[first + r]] += shares ? shares[r] : 1;
    poll_interrupt();
  }
  return sums;
}

// Rows are split into shares that are summed apart, so that threads change no result.
template <class Real>
Templates sum_cube(CubeView<const Real> cube, std::span<const ClassCode> target,
                   std::span<const double> weights, const RowCheck& check) {
  require_target(target, weights, cube.samples, cube.classes);
  const Index width = cube.members * cube.classes;
  const Index most = std::min(cube.samples / (32 * cube.classes), cube.samples * width >> 16);
  const Index fewest = cube.samples >= 8 * cube.classes && cube.samples * width >= 1 << 16 ? 2 : 1;
  const auto n_shares =
      static_cast<Index>(std::bit_floor<std::size_t>(std::clamp<Index>(most, fewest, 16)));
  require_memory(8.0 * cube.classes * width * (n_shares + 2), "Decision templates");
  std::vector<Templates> shares(n_shares);
  parallel_for(n_shares, [&](Index i, int) {
    shares[i] = sum_rows(cube, cube.samples * i / n_shares, cube.samples * (i + 1) / n_shares,
                         target, weights, check);
  });
  Templates sums = std::move(shares[0]);
  for (const Templates& share : std::span(shares).subspan(1)) {
    std::ranges::transform(sums.means, share.means, sums.means.begin(), std::plus{});
    std::ranges::transform(sums.class_weights, share.class_weights, sums.class_weights.begin(),
                           std::plus{});
    sums.mean_square += share.mean_square;
  }
  return sums;
}

}  // namespace

Templates mean_outputs(ProbabilityView probabilities, std::span<const ClassCode> target,
                       std::span<const double> weights, const RowCheck& check) {
  Templates found =
      std::visit([&](auto cube) { return sum_cube(cube, target, weights, check); }, probabilities);
  const std::size_t width = found.means.size() / found.class_weights.size();
  for (std::size_t c = 0; c < found.class_weights.size(); ++c) {
    const double weight = found.class_weights[c] > 0 ? found.class_weights[c] : 1;
    for (double& sum : std::span(found.means).subspan(c * width, width)) sum /= weight;
  }
  found.mean_square /= std::accumulate(found.class_weights.begin(), found.class_weights.end(), 0.0);
  return found;
}

LinearModel decision_templates(MatrixView<const double> templates,
                               std::span<const double> class_weights, double mean_square) {
  require(templates.size() > 0 && std::ssize(class_weights) == templates.rows,
          "Expected one template and one weight for each class.");
  require_weights(class_weights, templates.rows);
  std::vector<double> squared_lengths(templates.rows);
  for (Index c = 0; c < templates.rows; ++c) {
    squared_lengths[c] =
        std::inner_product(templates.row(c), templates.row(c + 1), templates.row(c), 0.0);
  }
  const Scaling scaling = find_scaling(squared_lengths, class_weights, mean_square);
  const auto coefficient = [&](Index feature, Index c) {
    return scaling.gain * templates(c, feature);
  };
  return {templates.cols, scaling.bias, coefficient};
}

VoteTable decision_templates(const Confusions& confusions) {
  confusions.check();
  const std::vector<double> sizes = confusions.class_weights();
  const auto shares = [&](Index member, CellScratch& scratch, double gain) {
    const auto entries = confusions.entries(member, scratch);
    for (CellEntry& entry : entries) entry.value *= gain / sizes[entry.label];
    return entries;
  };
  std::vector<double> squared_lengths(confusions.classes);
  CellScratch scratch;
  for (Index member = 0; member < confusions.members; ++member) {
    for (const CellEntry& entry : shares(member, scratch, 1)) {
      squared_lengths[entry.label] += entry.value * entry.value;
    }
  }
  const Scaling scaling =
      find_scaling(squared_lengths, sizes, static_cast<double>(confusions.members));
  return VoteTable({Grouping(confusions.members, confusions.classes, 1),
                    [&](const Group& member, CellScratch& room) {
                      return shares(member[0], room, scaling.gain);
                    },
                    UnseenCell::nothing, ScoreScale::logarithmic, scaling.bias});
}

}  // namespace eoc::fusion
