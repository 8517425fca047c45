// Rules in which each member's vote changes the score of the class that it names, and no other.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "eoc/fusion/decisions.hpp"
#include "eoc/scores.hpp"
#include "kernels/few_classes.hpp"

namespace eoc::fusion {

// With many classes, only those that got a vote are read, and then cleared.
inline ClassCode take_winner(std::span<const ClassCode> votes, double* scores) {
  double best = 0;
  for (const ClassCode vote : votes) best = std::max(best, scores[vote]);
  ClassCode winner = kMaxClasses;
  for (const ClassCode vote : votes) {
    const bool loses = scores[vote] < best * (1 - kTieTolerance);
    winner = std::min(winner, static_cast<ClassCode>(vote | -loses));
    scores[vote] = 0;
  }
  return winner;
}

// Decides the listed rows. Scores start at 0, and count(score, member, vote) changes them.
template <class Count>
void tally_rows(VoteView votes, std::span<const Index> rows, Decisions out, Count count) {
  if (rows.empty()) return;
  // Rows are tallied side by side, because one row's updates mostly wait for each other.
  constexpr Index kAbreast = 8;
  const Index classes = out.classes;
  const bool voted_only = out.labels != nullptr && classes > 4 * votes.cols;
  std::vector<double> room(kAbreast * classes);
  const MatrixView<double> scores{room.data(), kAbreast, classes};
  for (Index first = 0; first < std::ssize(rows); first += kAbreast) {
    const auto part = rows.subspan(first, std::min(kAbreast, std::ssize(rows) - first));
    const Index n = std::ssize(part);
    const ClassCode* abreast[kAbreast];
    for (Index r = 0; r < kAbreast; ++r) abreast[r] = votes.row(part[std::min(r, n - 1)]);
    for (Index member = 0; member < votes.cols; ++member) {
      for (Index r = 0; r < kAbreast; ++r) {
        const ClassCode vote = abreast[r][member];
        scores(r, vote) = count(scores(r, vote), member, vote);
      }
    }
    if (voted_only) {
      for (Index r = 0; r < n; ++r) {
        out.labels[part[r]] = take_winner(std::span(abreast[r], votes.cols), scores.row(r));
      }
    } else {
      out.write(part, {scores.data, n, classes}, ScoreScale::linear);
      std::ranges::fill(room, 0.0);
    }
  }
}

// Decides the listed rows by the unweighted vote.
inline void tally_plurality(VoteView votes, std::span<const Index> rows, Decisions out) {
  if (rows.empty()) return;
  const auto& kernel = kernels<FewClassKernels>();
  // A pass over a row for each class, against about two cycles for each vote.
  const double passes = out.classes * (4 + 0.6 * votes.cols / kernel.lanes);
  if (out.classes <= kFewClasses || passes < 2.0 * votes.cols + 2 * out.classes) {
    return kernel.plurality(votes, rows.data(), std::ssize(rows), out.classes, out.labels,
                            out.probabilities);
  }
  tally_rows(votes, rows, out, [](double total, Index, ClassCode) { return total + 1; });
}

}  // namespace eoc::fusion
