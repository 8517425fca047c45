// The error and the accuracy of the mean probabilities, plain or balanced.
#include <limits>

#include "eoc/parallel.hpp"
#include "selection/factories.hpp"
#include "selection/margin_objective.hpp"

namespace eoc {
namespace {

// A sample is misclassified where its largest sum of margins is positive.
class AverageError final : public MarginObjective {
 public:
  AverageError(ProbabilityView probabilities, const Truth& truth, bool as_accuracy)
      : MarginObjective(probabilities, truth, as_accuracy, 1, TieBreaks::in_sums) {}

 private:
  Index total_for(ClassCode, ClassCode) const override { return 0; }

  void add_errors(const Task& task, MatrixView<std::int64_t> totals) const override {
    const MarginTable::Block& block = table().blocks()[task.block];
    alignas(64) std::int16_t largest[kGroup * kMarginLanes];
    std::fill_n(largest, totals.rows * kMarginLanes, std::numeric_limits<std::int16_t>::min());
    for (Index t = block.first_tile; t < block.end_tile; ++t) {
      kernel_.keep_largest(table().tile(t), task.known_sums + t * kMarginLanes, task.changes.data(),
                           totals.rows, largest);
    }
    const std::span<const Index> samples = table().samples(task.block);
    for (Index i = 0; i < totals.rows; ++i) {
      if (i % 8 == 7) poll_interrupt();
      const Ensemble& ensemble = task.ensembles[i];
      std::uint64_t doubtful[kMarginLanes / 64];
      totals(i, 0) +=
          kernel_.weigh_errors(largest + i * kMarginLanes, block.tolerance(ensemble.size()),
                               table().fixed_weights(task.block), doubtful);
      for_each_member(doubtful, [&](Index lane) {
        if (lane >= std::ssize(samples)) return;
        const Index sample = samples[lane];
        if (predict(ensemble, sample, task.scratch) != truth_.y[sample]) {
          totals(i, 0) += fixed_weights_[sample];
        }
      });
    }
  }

  void set_losses(MatrixView<const std::int64_t> totals, std::span<double> losses) override {
    const std::int64_t offset = traits().maximized ? fixed_weights_.total() : 0;
    for (Index i = 0; i < totals.rows; ++i)
      losses[i] = fixed_weights_.fraction(totals(i, 0) - offset);
  }
};

// Gives every class that occurs the same total weight.
std::unique_ptr<Objective> make_balanced(ProbabilityView probabilities, const Truth& truth,
                                         bool as_accuracy) {
  std::vector<double> weights(truth.weights.begin(), truth.weights.end());
  weights.resize(truth.y.size(), 1);
  std::vector<double> class_weights(truth.n_classes);
  for (std::size_t i = 0; i < weights.size(); ++i) class_weights[truth.y[i]] += weights[i];
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] > 0) weights[i] /= class_weights[truth.y[i]];
  }
  return std::make_unique<AverageError>(probabilities, Truth{truth.y, truth.n_classes, weights},
                                        as_accuracy);
}

}  // namespace

std::unique_ptr<Objective> make_error(ProbabilityView probabilities, const Truth& truth) {
  return std::make_unique<AverageError>(probabilities, truth, false);
}

std::unique_ptr<Objective> make_accuracy(ProbabilityView probabilities, const Truth& truth) {
  return std::make_unique<AverageError>(probabilities, truth, true);
}

std::unique_ptr<Objective> make_balanced_error(ProbabilityView probabilities, const Truth& truth) {
  return make_balanced(probabilities, truth, false);
}

std::unique_ptr<Objective> make_balanced_accuracy(ProbabilityView probabilities,
                                                  const Truth& truth) {
  return make_balanced(probabilities, truth, true);
}

}  // namespace eoc
