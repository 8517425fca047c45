#include "eoc/fusion/majority.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "eoc/parallel.hpp"
#include "eoc/scores.hpp"
#include "kernels/votes.hpp"

namespace eoc::fusion {
namespace {

// Rows are tallied side by side, because one row's additions mostly wait for each other.
constexpr Index kAbreast = 8;
using RowsAbreast = std::array<const ClassCode*, kAbreast>;

void tally(const RowsAbreast rows, std::span<const double> weights, MatrixView<double> totals) {
  for (Index member = 0; member < std::ssize(weights); ++member) {
    const double weight = weights[member];
    for (Index r = 0; r < kAbreast; ++r) totals(r, rows[r][member]) += weight;
  }
}

// With many classes, only those that got a vote are read, and then cleared.
ClassCode take_winner(std::span<const ClassCode> votes, double* totals) {
  double best = 0;
  for (const ClassCode vote : votes) best = std::max(best, totals[vote]);
  ClassCode winner = kMaxClasses;
  for (const ClassCode vote : votes) {
    const bool loses = totals[vote] < best * (1 - kTieTolerance);
    winner = std::min(winner, static_cast<ClassCode>(vote | -loses));
    totals[vote] = 0;
  }
  return winner;
}

// The fewest members that hold most of the weight, whoever they are.
Index sure_majority(std::vector<double> weights) {
  std::ranges::sort(weights);
  std::partial_sum(weights.begin(), weights.end(), weights.begin());
  return std::ranges::upper_bound(weights, weights.back() * (0.5 + 1e-9)) - weights.begin() + 1;
}

void label_rows(VoteView votes, std::span<const Index> rows, std::span<const double> weights,
                Index classes, ClassCode* labels) {
  std::vector<double> room(kAbreast * classes);
  const MatrixView<double> totals{room.data(), kAbreast, classes};
  for (Index first = 0; first < std::ssize(rows); first += kAbreast) {
    const Index count = std::min(kAbreast, std::ssize(rows) - first);
    RowsAbreast group;
    for (Index r = 0; r < kAbreast; ++r) group[r] = votes.row(rows[first + std::min(r, count - 1)]);
    tally(group, weights, totals);
    ClassCode winners[kAbreast];
    if (classes > 2 * votes.cols) {
      for (Index r = 0; r < count; ++r) {
        winners[r] = take_winner(std::span(group[r], votes.cols), totals.row(r));
      }
    } else {
      Decisions{kAbreast, classes, winners}.write(0, totals, ScoreScale::linear);
      std::ranges::fill(room, 0.0);
    }
    for (Index r = 0; r < count; ++r) labels[rows[first + r]] = winners[r];
  }
}

void share_rows(VoteView votes, Index begin, Index end, std::span<const double> weights,
                Decisions out) {
  std::vector<double> totals(kAbreast * out.classes);
  for (Index first = begin; first < end; first += kAbreast) {
    const Index count = std::min(kAbreast, end - first);
    RowsAbreast group;
    for (Index r = 0; r < kAbreast; ++r) group[r] = votes.row(first + std::min(r, count - 1));
    tally(group, weights, {totals.data(), kAbreast, out.classes});
    out.write(first, {totals.data(), count, out.classes}, ScoreScale::linear);
    std::ranges::fill(totals, 0.0);
  }
}

}  // namespace

void majority_vote(VoteView votes, std::span<const double> member_weights, Decisions out) {
  require_votes(votes, votes.cols, out.classes);
  require_weights(member_weights, votes.cols);
  out.require_shape(votes.rows, out.classes);
  std::vector<double> weights(member_weights.begin(), member_weights.end());
  weights.resize(votes.cols, 1);
  if (out.labels == nullptr) {
    const Index grain = round_up(ceil_div(1 << 16, votes.cols + out.classes), kAbreast);
    return parallel_ranges(votes.rows, grain, [&](Index begin, Index end, int) {
      share_rows(votes, begin, end, weights, out);
    });
  }
  const std::vector<Index> needed(out.classes, sure_majority(weights));
  const auto& kernel = kernels<VoteKernels>();
  const Index grain = round_up(ceil_div(1 << 17, votes.cols + 16), kAbreast);
  parallel_ranges(votes.rows, grain, [&](Index begin, Index end, int) {
    const VoteView part{votes.row(begin), end - begin, votes.cols};
    std::vector<Index> open(part.rows);
    open.resize(kernel.label_agreed(part, needed.data(), out.labels + begin, open.data()));
    if (!open.empty()) label_rows(part, open, weights, out.classes, out.labels + begin);
  });
}

}  // namespace eoc::fusion
