#include "eoc/fusion/templates.hpp"

#include <algorithm>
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
TemplateTotals average_by_class(MatrixView<const Real> rows, std::span<const ClassCode> target,
                                std::span<const double> weights, MatrixView<double> means) {
  std::fill_n(means.data, means.size(), 0.0);
  double squares = 0;
  const Index step = ceil_div(1 << 16, rows.cols);
  for (Index first = 0; first < rows.rows; first += step) {
    squares += kernels<LinearKernels<Real>>().add_by_class(
        {rows.row(first), std::min(step, rows.rows - first), rows.cols}, &target[first],
        weights.empty() ? nullptr : &weights[first], means.data);
    poll_interrupt();
  }
  std::vector<double> class_weights(means.rows);
  for (Index r = 0; r < rows.rows; ++r)
    class_weights[target[r]] += weights.empty() ? 1 : weights[r];
  for (Index c = 0; c < means.rows; ++c) {
    if (class_weights[c] == 0) continue;
    for (double& sum : std::span(means.row(c), means.cols)) sum /= class_weights[c];
  }
  const double total = std::accumulate(class_weights.begin(), class_weights.end(), 0.0);
  return {std::move(class_weights), squares / total};
}

}  // namespace

TemplateTotals mean_outputs(ProbabilityView probabilities, std::span<const ClassCode> target,
                            std::span<const double> weights, MatrixView<double> means) {
  const auto fit = [&]<class Real>(CubeView<const Real> cube) {
    require_target(target, weights, cube.samples, cube.classes);
    require(cube.members >= 1 && means.rows == cube.classes &&
                means.cols == cube.members * cube.classes,
            "Expected space for each class's mean outputs.");
    return average_by_class<Real>({cube.data, cube.samples, means.cols}, target, weights, means);
  };
  return std::visit(fit, probabilities);
}

LinearModel decision_templates(MatrixView<const double> templates,
                               std::span<const double> class_weights, double mean_square) {
  require(templates.size() > 0 && std::ssize(class_weights) == templates.rows,
          "Expected one template and one weight for each class.");
  require_weights(class_weights, templates.rows);
  std::vector<double> squared_lengths(templates.rows);
  parallel_ranges(templates.rows, (1 << 15) / templates.cols, [&](Index begin, Index end, int) {
    for (Index c = begin; c < end; ++c) {
      const double* row = templates.row(c);
      squared_lengths[c] = std::transform_reduce(row, row + templates.cols, row, 0.0);
    }
  });
  const Scaling scaling = find_scaling(squared_lengths, class_weights, mean_square);
  const auto coefficient = [&](Index feature, Index c) {
    return scaling.gain * templates(c, feature);
  };
  return {templates.cols, scaling.bias, coefficient};
}

VoteTable decision_templates(ConfusionView confusions) {
  confusions.check();
  const std::vector<double> sizes = confusions.class_weights();
  const auto fractions = [&](Index member, CellScratch& scratch, double gain) {
    const auto entries = confusions.entries(member, scratch);
    for (CellEntry& entry : entries) entry.value *= gain / sizes[entry.label];
    return entries;
  };
  std::vector<double> squared_lengths(confusions.classes);
  CellScratch scratch;
  for (Index member = 0; member < confusions.members; ++member) {
    for (const CellEntry& entry : fractions(member, scratch, 1)) {
      squared_lengths[entry.label] += entry.value * entry.value;
    }
    if (member % 8 == 7) poll_interrupt();
  }
  const Scaling scaling =
      find_scaling(squared_lengths, sizes, static_cast<double>(confusions.members));
  return VoteTable({TupleLayout(confusions.members, confusions.classes, 1),
                    [&](const MemberTuple& member, CellScratch& own) {
                      return fractions(member[0], own, scaling.gain);
                    },
                    confusions.entries_per_member(), UnseenCell::nothing, ScoreScale::logarithmic,
                    scaling.bias});
}

}  // namespace eoc::fusion
