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

void Decisions::write(std::span<const Index> listed, MatrixView<const double> scores,
                      ScoreScale scale) const {
  if (listed.back() - listed.front() < scores.rows) return write(listed.front(), scores, scale);
  constexpr Index kMaxLabels = 64;
  const Index step = labels != nullptr ? kMaxLabels : 1;
  for (Index first = 0; first < scores.rows; first += step) {
    const MatrixView<const double> part{scores.row(first), std::min(step, scores.rows - first),
                                        scores.cols};
    if (labels == nullptr) {
      write(listed[first], part, scale);
      continue;
    }
    ClassCode winners[kMaxLabels];
    Decisions{part.rows, classes, winners}.write(0, part, scale);
    for (Index i = 0; i < part.rows; ++i) labels[listed[first + i]] = winners[i];
  }
}

void fill_rows(MatrixView<double> scores, std::span<const double> values) {
  std::ranges::copy(values, scores.data);
  for (Index done = scores.cols; done < scores.size(); done *= 2) {
    std::copy_n(scores.data, std::min(done, scores.size() - done), scores.data + done);
  }
}

void Decisions::require_shape(Index n_rows, Index n_classes) const {
  require(n_classes >= 1 && n_classes <= kMaxClasses, "A rule needs between 1 and ", kMaxClasses,
          " classes; got ", n_classes, ".");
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

void require_votes(VoteView votes, Index n_members, Index n_classes) {
  require(n_members >= 1, "A rule needs at least one member.");
  require(votes.cols == n_members, "Expected the votes of ", n_members, " members; got ",
          votes.cols, ".");
  require_codes(votes, n_classes);
}

}  // namespace eoc::fusion
