#include "eoc/fusion/decisions.hpp"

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
    kernel.normalize(block, probabilities + first * classes);
  }
}

void Decisions::require_shape(Index n_rows, Index n_classes) const {
  require(n_classes >= 1 && n_classes <= kMaxClasses, "A rule needs between 1 and ", kMaxClasses,
          " classes; got ", n_classes, ".");
  require(rows == n_rows && classes == n_classes, "Expected room for ", n_rows, " decisions among ",
          n_classes, " classes; got ", rows, " among ", classes, ".");
  require((labels == nullptr) != (probabilities == nullptr) || rows == 0,
          "Ask for either labels or probabilities.");
}

void TrainingVotes::check() const {
  constexpr Index kMaxRows = std::numeric_limits<std::int32_t>::max();
  require(votes.rows >= 1 && votes.rows <= kMaxRows, "A rule trains on between 1 and ", kMaxRows,
          " rows; got ", votes.rows, ".");
  require(std::ssize(target) == votes.rows, "There are ", target.size(), " labels for ", votes.rows,
          " rows.");
  require_votes(votes, votes.cols, classes);
  require_codes(target, classes);
  require_weights(weights, votes.rows);
}

void require_weights(std::span<const double> weights, Index length) {
  if (weights.empty()) return;
  require(std::ssize(weights) == length, "Expected ", length, " weights; got ", weights.size(),
          ".");
  double total = 0;
  bool negative = false;
  for (const double weight : weights) {
    total += weight;
    negative |= weight < 0;
  }
  require(!negative && total > 0 && std::isfinite(total),
          "Weights must not be negative, and their sum must be positive and finite.");
}

void require_votes(VoteView votes, Index n_members, Index n_classes) {
  require(n_members >= 1, "A rule needs at least one member.");
  require(votes.cols == n_members, "Expected the votes of ", n_members, " members; got ",
          votes.cols, ".");
  require_codes(votes, n_classes);
}

}  // namespace eoc::fusion
