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
class TemplateFitter {
 public:
  TemplateFitter(MatrixView<const Real> rows, std::span<const ClassCode> target,
                 std::span<const double> weights, const RowCheck& check, MatrixView<double> means)
      : rows_(rows),
        target_(target),
        weights_(weights),
        check_(check),
        means_(means),
        class_weights_(means.rows) {
    for (Index r = 0; r < rows.rows; ++r)
      class_weights_[target[r]] += weights.empty() ? 1 : weights[r];
  }

  // Either way, the parts that are summed apart do not depend on the threads.
  TemplateTotals fit() const {
    const bool few_long_rows = rows_.rows < 64 * means_.rows && rows_.size() >= 1 << 16;
    const std::vector<double> squares = few_long_rows ? sum_by_class() : sum_by_share();
    return {class_weights_, std::accumulate(squares.begin(), squares.end(), 0.0) /
                                std::accumulate(class_weights_.begin(), class_weights_.end(), 0.0)};
  }

 private:
  // Returns the rows' weighted squares.
  double add_rows(Index begin, Index end, double* sums) const {
    if (check_) check_(begin, end);
    return kernels<LinearKernels<Real>>().add_by_class(
        {rows_.row(begin), end - begin, rows_.cols}, &target_[begin],
        weights_.empty() ? nullptr : &weights_[begin], sums);
  }

  void divide_sums(Index c) const {
    if (class_weights_[c] == 0) return;
    for (double& sum : std::span(means_.row(c), means_.cols)) sum /= class_weights_[c];
  }

  std::vector<double> sum_by_class() const {
    std::vector<std::vector<Index>> rows_of(means_.rows);
    for (Index r = 0; r < rows_.rows; ++r) rows_of[target_[r]].push_back(r);
    std::vector<double> squares(means_.rows);
    parallel_for(means_.rows, [&](Index c, int) {
      std::fill_n(means_.row(c), means_.cols, 0.0);
      for (const Index r : rows_of[c]) {
        squares[c] += add_rows(r, r + 1, means_.data);
        poll_interrupt();
      }
      divide_sums(c);
    });
    return squares;
  }

  std::vector<double> sum_by_share() const {
    const Index most = std::min(rows_.rows / (32 * means_.rows), rows_.size() >> 15);
    const auto n_shares =
        static_cast<Index>(std::bit_floor<std::size_t>(std::clamp<Index>(most, 1, 16)));
    require_memory(8.0 * means_.size() * (n_shares + 2), "Decision templates");
    std::vector<std::vector<double>> shares(n_shares);
    std::vector<double> squares(n_shares);
    const Index step = ceil_div(1 << 14, rows_.cols);
    parallel_for(n_shares, [&](Index i, int) {
      shares[i].resize(means_.size());
      const Index end = rows_.rows * (i + 1) / n_shares;
      for (Index first = rows_.rows * i / n_shares; first < end; first += step) {
        squares[i] += add_rows(first, std::min(first + step, end), shares[i].data());
        poll_interrupt();
      }
    });
    std::fill_n(means_.data, means_.size(), 0.0);
    for (const auto& share : shares)
      std::transform(share.begin(), share.end(), means_.data, means_.data, std::plus{});
    for (Index c = 0; c < means_.rows; ++c) divide_sums(c);
    return squares;
  }

  MatrixView<const Real> rows_;
  std::span<const ClassCode> target_;
  std::span<const double> weights_;
  const RowCheck& check_;
  MatrixView<double> means_;
  std::vector<double> class_weights_;
};

}  // namespace

TemplateTotals mean_outputs(ProbabilityView probabilities, std::span<const ClassCode> target,
                            std::span<const double> weights, MatrixView<double> means,
                            const RowCheck& check) {
  const auto fit = [&]<class Real>(CubeView<const Real> cube) {
    require_target(target, weights, cube.samples, cube.classes);
    require(cube.members >= 1 && means.rows == cube.classes &&
                means.cols == cube.members * cube.classes,
            "Expected room for each class's mean outputs.");
    return TemplateFitter<Real>({cube.data, cube.samples, means.cols}, target, weights, check,
                                means)
        .fit();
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
    if (member % 8 == 7) poll_interrupt();
  }
  const Scaling scaling =
      find_scaling(squared_lengths, sizes, static_cast<double>(confusions.members));
  return VoteTable({Grouping(confusions.members, confusions.classes, 1),
                    [&](const Group& member, CellScratch& room) {
                      return shares(member[0], room, scaling.gain);
                    },
                    confusions.entries_per_member(), UnseenCell::nothing, ScoreScale::logarithmic,
                    scaling.bias});
}

}  // namespace eoc::fusion
