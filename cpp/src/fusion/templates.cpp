#include "eoc/fusion/templates.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"
#include "kernels/products.hpp"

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

// Each task owns a range of classes, so that a class's rows are added in order on any threads.
template <class Real>
void add_rows(const TemplateSums& sums, MatrixView<const Real> rows,
              std::span<const ClassCode> target, std::span<const double> sample_weights) {
  const auto& kernel = kernels<ProductKernels<Real>>();
  const Index classes = sums.outputs.rows;
  const bool worth_threads = rows.cols >= 128 && rows.size() >= 1 << 16;
  parallel_ranges(classes, ceil_div(classes, worth_threads ? max_threads() : 1),
                  [&](Index low, Index high, int) {
                    std::vector<double> weights(high - low), squares(high - low);
                    for (Index r = 0, unpolled = 0; r < rows.rows; ++r) {
                      const Index label = target[r];
                      if (label < low || label >= high) continue;
                      const double weight = sample_weights.empty() ? 1 : sample_weights[r];
                      weights[label - low] += weight;
                      squares[label - low] +=
                          weight *
                          kernel.add_row(rows.row(r), rows.cols, weight, sums.outputs.row(label));
                      if ((unpolled += rows.cols) > 1 << 20) unpolled = 0, poll_interrupt();
                    }
                    for (Index c = low; c < high; ++c) {
                      sums.weights[c] += weights[c - low];
                      sums.squares[c] += squares[c - low];
                    }
                  });
}

}  // namespace

void TemplateSums::add(ProbabilityView probabilities, std::span<const ClassCode> target,
                       std::span<const double> sample_weights) const {
  std::visit(
      [&]<class Real>(CubeView<const Real> cube) {
        require_target(target, sample_weights, cube.samples, cube.classes);
        require(outputs.rows == cube.classes && outputs.cols == cube.members * cube.classes &&
                    std::ssize(weights) == cube.classes && std::ssize(squares) == cube.classes,
                "The templates' sums do not match the probabilities' shape.");
        add_rows<Real>(*this, {cube.data, cube.samples, outputs.cols}, target, sample_weights);
      },
      probabilities);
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
  std::vector<double> coefficients(templates.size());
  for (Index f = 0; f < templates.cols; ++f) {
    for (Index c = 0; c < templates.rows; ++c) {
      coefficients[f * templates.rows + c] = scaling.gain * templates(c, f);
    }
  }
  return {{coefficients.data(), templates.cols, templates.rows}, scaling.bias};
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
