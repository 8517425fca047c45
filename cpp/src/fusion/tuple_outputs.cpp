#include "fusion/tuple_outputs.hpp"

#include "eoc/scores.hpp"

namespace eoc::fusion {

std::span<const CellEntry> to_probabilities(std::span<CellEntry> entries) {
  for_each_cell(entries, [](std::span<CellEntry> cell) {
    double total = 0;
    for (const CellEntry& entry : cell) total += entry.value;
    for (CellEntry& entry : cell) entry.value /= total;
  });
  return entries;
}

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

std::span<const CellEntry> to_first_votes(std::span<CellEntry> entries) {
  const auto tied = entries.first(to_votes(entries).size());
  const auto firsts =
      tied.first(tied.size() - std::ranges::unique(tied, {}, &CellEntry::cell).size());
  for (CellEntry& entry : firsts) entry.value = 1;
  return firsts;
}

TupleLayout lay_out_tuples(TrainingVotes training, int order) {
  training.check();
  const Index members = training.votes.cols;
  return {members, training.classes, static_cast<int>(std::min<Index>(order, members))};
}

}  // namespace eoc::fusion
