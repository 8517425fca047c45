// Any function of the confusion matrix of the mean probabilities. The core counts the matrices of a
// whole batch of ensembles, and the caller scores them in one call.
#include "eoc/parallel.hpp"
#include "eoc/selection/custom.hpp"
#include "selection/factories.hpp"
#include "selection/margin_objective.hpp"

namespace eoc {
namespace {

// A misclassified sample goes to the rival with the largest sum of margins.
class Confusion final : public MarginObjective {
 public:
  Confusion(ProbabilityView probabilities, const Truth& truth, bool maximized,
            ConfusionScorer scorer)
      : MarginObjective(probabilities, truth, maximized, truth.n_classes * truth.n_classes,
                        TieBreaks::by_caller),
        scorer_(std::move(scorer)),
        class_weights_(truth.n_classes) {
    for (Index i = 0; i < std::ssize(truth.y); ++i) class_weights_[truth.y[i]] += fixed_weights_[i];
  }

 private:
  Index total_for(ClassCode truth, ClassCode predicted) const override {
    return truth * truth_.n_classes + predicted;
  }

  void add_errors(const Task& task, MatrixView<std::int64_t> totals) const override {
    const MarginTable::Block& block = table().blocks()[task.block];
    alignas(64) std::int16_t largest[kGroup * kMarginLanes], second[kGroup * kMarginLanes],
        rank[kGroup * kMarginLanes];
    for (Index t = block.first_tile; t < block.end_tile; ++t) {
      kernel_.keep_two_largest(table().tile(t), task.known_sums + t * kMarginLanes,
                               task.changes.data(), totals.rows, std::int16_t(t - block.first_tile),
                               {largest, second, rank});
    }
    const std::span<const Index> samples = table().samples(task.block);
    for (Index i = 0; i < totals.rows; ++i) {
      if (i % 8 == 7) poll_interrupt();
      const int tolerance = block.tolerance(task.ensembles[i].size());
      const int exact_below = exact_sums_below(task.changes[i]);
      std::uint64_t at_risk[kMarginLanes / 64];
      kernel_.find_at_least(largest + i * kMarginLanes, std::int16_t(-tolerance), at_risk);
      for_each_member(at_risk, [&](Index lane) {
        if (lane >= std::ssize(samples)) return;
        const Index at = i * kMarginLanes + lane, sample = samples[lane];
        const ClassCode truth = truth_.y[sample];
        ClassCode predicted = table().rival(block.first_tile + rank[at], lane);
        if (largest[at] < tolerance || largest[at] - second[at] < 2 * tolerance ||
            second[at] >= exact_below) {
          predicted = predict(task.ensembles[i], sample, task.scratch);
        } else if (largest[at] == 0) {
          predicted = std::min(predicted, truth);
        }
        if (predicted != truth) totals(i, total_for(truth, predicted)) += fixed_weights_[sample];
      });
    }
  }

  void set_losses(MatrixView<const std::int64_t> totals, std::span<double> losses) override {
    const Index n_classes = truth_.n_classes;
    matrices_.resize(totals.size());
    for (Index row = 0; row < totals.rows * n_classes; ++row) {
      const std::int64_t* errors = totals.data + row * n_classes;
      double* out = &matrices_[row * n_classes];
      std::int64_t right = class_weights_[row % n_classes];
      for (Index c = 0; c < n_classes; ++c) {
        right -= errors[c];
        out[c] = fixed_weights_.as_given(errors[c]);
      }
      out[row % n_classes] = fixed_weights_.as_given(right);
    }
    scorer_({matrices_.data(), totals.rows, n_classes, n_classes}, losses);
    for (double& loss : losses) loss = value_of(checked_value(loss));
  }

  ConfusionScorer scorer_;
  std::vector<std::int64_t> class_weights_;
  std::vector<double> matrices_;
};

}  // namespace

std::unique_ptr<Objective> make_confusion_objective(ProbabilityView probabilities,
                                                    const Truth& truth, bool maximized,
                                                    ConfusionScorer scorer) {
  check_probabilities(probabilities, truth);
  require(truth.n_classes <= kMaxConfusionClasses,
          "An objective on the confusion matrix takes at most ", kMaxConfusionClasses,
          " classes; got ", truth.n_classes, ".");
  return std::make_unique<Confusion>(probabilities, truth, maximized, std::move(scorer));
}

}  // namespace eoc
