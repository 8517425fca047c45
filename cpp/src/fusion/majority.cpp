#include "eoc/fusion/majority.hpp"

#include <algorithm>
#include <vector>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"
#include "eoc/scores.hpp"

namespace eoc::fusion {
namespace {

// Rows are counted side by side, because one row's updates mostly wait for each other.
constexpr Index kRowsAtOnce = 8;
// A vote that was never right still beats a class that nobody named.
constexpr double kMinReliability = 1e-12;

// Reads and clears only the scores of the classes that got a vote.
ClassCode take_winner(std::span<const ClassCode> votes, double* scores) {
  double best = 0;
  for (const ClassCode vote : votes) best = std::max(best, scores[vote]);
  ClassCode winner = kMaxClasses;
  for (const ClassCode vote : votes) {
    if (scores[vote] >= best * (1 - kTieTolerance)) winner = std::min(winner, vote);
    scores[vote] = 0;
  }
  return winner;
}

// Scores start at 0, and count(score, member, vote) gives each voted class's next score.
template <class Count>
void count_votes(VoteView votes, Decisions out, Count count) {
  out.require_shape(votes.rows, out.classes);
  // Without this, a label would take time in proportion to the classes.
  const bool mostly_unvoted = out.labels != nullptr && out.classes > 4 * votes.cols;
  const Index grain = round_up(ceil_div(1 << 16, votes.cols + 16), kRowsAtOnce);
  parallel_ranges(votes.rows, grain, [&](Index begin, Index end, int) {
    std::vector<double> scratch(kRowsAtOnce * out.classes);
    const MatrixView<double> scores{scratch.data(), kRowsAtOnce, out.classes};
    for (Index first = begin; first < end; first += kRowsAtOnce) {
      const Index n = std::min(kRowsAtOnce, end - first);
      const ClassCode* rows[kRowsAtOnce];
      for (Index r = 0; r < kRowsAtOnce; ++r) rows[r] = votes.row(first + std::min(r, n - 1));
      for (Index member = 0; member < votes.cols; ++member) {
        for (Index r = 0; r < kRowsAtOnce; ++r) {
          const ClassCode vote = rows[r][member];
          scores(r, vote) = count(scores(r, vote), member, vote);
        }
      }
      if (mostly_unvoted) {
        for (Index r = 0; r < n; ++r)
          out.labels[first + r] = take_winner(std::span(rows[r], votes.cols), scores.row(r));
      } else {
        out.write(first, {scores.data, n, out.classes}, ScoreScale::linear);
        std::ranges::fill(scratch, 0.0);
      }
    }
  });
}

}  // namespace

void majority_vote(VoteView votes, std::span<const double> member_weights, Decisions out) {
  require_votes(votes, votes.cols, out.classes);
  require_weights(member_weights, votes.cols);
  std::vector<double> weights(member_weights.begin(), member_weights.end());
  weights.resize(votes.cols, 1);
  count_votes(votes, out, [weight = weights.data()](double total, Index member, ClassCode) {
    return total + weight[member];
  });
}

void most_reliable_vote(VoteView votes, MatrixView<const double> reliability, Decisions out) {
  require_votes(votes, reliability.rows, reliability.cols);
  out.require_shape(votes.rows, reliability.cols);
  require(std::all_of(reliability.data, reliability.data + reliability.size(),
                      [](double fraction) { return fraction >= 0 && fraction <= 1; }),
          "Reliabilities must be between 0 and 1.");
  count_votes(votes, out, [reliability](double best, Index member, ClassCode vote) {
    return std::max(best, reliability(member, vote) + kMinReliability);
  });
}

}  // namespace eoc::fusion
