#include "eoc/fusion/decisions.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "eoc/checks.hpp"
#include "kernels/scores.hpp"

namespace eoc::fusion {

void Decisions::write(Index first, MatrixView<const double> scores, ScoreScale scale) const {
  const auto& kernel = kernels<ScoreKernels>();
  const ScoreRows block{scores, classes, scale == ScoreScale::logarithmic};
  if (labels != nullptr) {
    kernel.winners(block, labels + first);
  } else {
    kernel.normalize(block, {probabilities + first * classes, scores.rows, classes});
  }
}

void fill_rows(MatrixView<double> scores, std::span<const double> values) {
  std::ranges::copy(values, scores.data);
  for (Index done = scores.cols; done < scores.size(); done *= 2) {
    std::copy_n(scores.data, std::min(done, scores.size() - done), scores.data + done);
  }
}

void Decisions::require_shape(Index n_rows, Index n_classes) const {
  require_class_count(n_classes);
  require(rows == n_rows && classes == n_classes, "Expected space for ", n_rows,
          " decisions among ", n_classes, " classes; got ", rows, " among ", classes, ".");
  require((labels == nullptr) != (probabilities == nullptr) || rows == 0,
          "Ask for either labels or probabilities.");
}

void TrainingVotes::check() const {
  require_target(target, weights, votes.rows, classes);
  require_votes(votes, votes.cols, classes);
}

void require_target(std::span<const ClassCode> target, std::span<const double> weights, Index rows,
                    Index n_classes) {
  constexpr Index kMaxRows = std::numeric_limits<std::int32_t>::max();
  require(rows >= 1 && rows <= kMaxRows, "A rule trains on between 1 and ", kMaxRows, " rows; got ",
          rows, ".");
  require(std::ssize(target) == rows, "There are ", target.size(), " labels for ", rows, " rows.");
  require_codes(target, n_classes);
  require_weights(weights, rows);
}

void require_intercepts(std::span<const double> intercepts) {
  require(std::ranges::any_of(intercepts, [](double value) { return std::isfinite(value); }) &&
              std::ranges::all_of(intercepts, [](double value) { return value < HUGE_VAL; }),
          "A linear model's intercepts must be finite.");
}

void require_votes(VoteView votes, Index n_members, Index n_classes) {
  require(n_members >= 1, "A rule needs at least one member.");
  require(votes.cols == n_members, "Expected the votes of ", n_members, " members; got ",
          votes.cols, ".");
  require_codes(votes, n_classes);
}

}  // namespace eoc::fusion
