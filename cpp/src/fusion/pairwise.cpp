#include "eoc/fusion/pairwise.hpp"

#include <algorithm>

#include "eoc/scores.hpp"
#include "fusion/cell_store.hpp"

namespace eoc::fusion {
namespace {

// Equation 6: the share of a cell's weight that each class has.
std::span<const CellEntry> to_probabilities(std::span<CellEntry> entries) {
  for_each_cell(entries, [](std::span<CellEntry> cell) {
    double total = 0;
    for (const CellEntry& entry : cell) total += entry.value;
    for (CellEntry& entry : cell) entry.value /= total;
  });
  return entries;
}

// One vote for each cell, shared among its heaviest classes.
std::span<const CellEntry> to_votes(std::span<CellEntry> entries) {
  CellEntry* kept = entries.data();
  for_each_cell(entries, [&](std::span<CellEntry> cell) {
    double heaviest = 0;
    for (const CellEntry& entry : cell) heaviest = std::max(heaviest, entry.value);
    CellEntry* const first = kept;
    for (const CellEntry entry : cell) {
      *kept = {entry.cell, 1, entry.label};
      kept += entry.value >= heaviest * (1 - kTieTolerance);
    }
    if (kept - first == 1) return;
    for (CellEntry* tied = first; tied < kept; ++tied) tied->value /= kept - first;
  });
  return {entries.data(), kept};
}

}  // namespace

VoteTable pairwise_confusion(TrainingVotes training, PairRule rule, int order) {
  training.check();
  const Index members = training.votes.cols;
  const Grouping grouping(members, training.classes,
                          static_cast<int>(std::min<Index>(order, members)));
  const CellCounter counter(training, grouping);
  const bool majority = rule == PairRule::majority;
  const auto entries = [&](const Group& group, CellScratch& scratch) {
    return (majority ? to_votes : to_probabilities)(counter.count(group, scratch));
  };
  return VoteTable(
      {grouping, entries, majority ? UnseenCell::leading_votes : UnseenCell::own_votes});
}

}  // namespace eoc::fusion
