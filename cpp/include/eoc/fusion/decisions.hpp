// Where a rule puts its answers, and the checks that all rules share.
#pragma once

#include <span>

#include "eoc/views.hpp"

namespace eoc::fusion {

enum class ScoreScale { linear, logarithmic };

// Exactly one of `labels` and `probabilities` is set. Labels are the cheaper request, and always
// equal the first largest probability.
struct Decisions {
  Index rows = 0;
  Index classes = 0;
  ClassCode* labels = nullptr;
  double* probabilities = nullptr;

  // Decides the rows from `first` on. Each row of `scores` starts with one score per class.
  void write(Index first, MatrixView<const double> scores, ScoreScale scale) const;

  void require_shape(Index n_rows, Index n_classes) const;
};

// Starts every row of `scores` from the same values.
void fill_rows(MatrixView<double> scores, std::span<const double> values);

// Labelled votes. No weights means that each row counts once.
struct TrainingVotes {
  VoteView votes;
  std::span<const ClassCode> target;
  std::span<const double> weights;
  Index classes = 0;

  void check() const;
  double weight(Index row) const { return weights.empty() ? 1 : weights[row]; }
};

void require_target(std::span<const ClassCode> target, std::span<const double> weights, Index rows,
                    Index n_classes);

// Each is finite, or -infinity to rule its class out. One at least is finite.
void require_intercepts(std::span<const double> intercepts);

void require_votes(VoteView votes, Index n_members, Index n_classes);

}  // namespace eoc::fusion
