// What a tuple of members says, given the counts in the cell that its votes choose.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "eoc/fusion/pair_fusion.hpp"

namespace eoc::fusion {

// Each turns counts into outputs, in place, cell by cell.
using CountConverter = std::span<const CellEntry> (*)(std::span<CellEntry>);

// Equation 6: the share of a cell's weight that each class has.
std::span<const CellEntry> to_probabilities(std::span<CellEntry> entries);
// One vote for each cell, shared among its heaviest classes.
std::span<const CellEntry> to_votes(std::span<CellEntry> entries);
// That vote, whole, for the first of them.
std::span<const CellEntry> to_first_votes(std::span<CellEntry> entries);

// With fewer members than `order`, they form one tuple.
TupleLayout lay_out_tuples(TrainingVotes training, int order);

inline std::array<ClassCode, kMaxOrder> votes_of_cell(const TupleLayout& layout,
                                                      std::uint64_t cell) {
  std::array<ClassCode, kMaxOrder> votes{};
  for (int k = layout.order - 1; k >= 0; --k, cell /= layout.classes) {
    votes[k] = static_cast<ClassCode>(cell % layout.classes);
  }
  return votes;
}

// Calls add(label, value) once for each class that gets a share of a cell without entries.
template <class Add>
void share_unseen(UnseenCell unseen, int order, const ClassCode* votes, Add add) {
  if (unseen == UnseenCell::nothing) return;
  const ClassCode a = votes[0], b = votes[order > 1], c = votes[order - 1];
  if (a == b && b == c) return add(a, 1.0);
  if (order == 3 && (a == b || a == c || b == c)) {
    const ClassCode twice = b == c ? b : a;
    if (unseen != UnseenCell::own_votes) return add(twice, 1.0);
    return add(twice, 2.0 / 3), add(static_cast<ClassCode>(a ^ b ^ c), 1.0 / 3);
  }
  if (unseen == UnseenCell::first_leading_vote) return add(std::min({a, b, c}), 1.0);
  if (order == 2) return add(a, 0.5), add(b, 0.5);
  add(a, 1.0 / 3), add(b, 1.0 / 3), add(c, 1.0 / 3);
}

// Calls add(label, value) for a cell's output. Overwrites its counts.
template <class Add>
void give_output(const TupleLayout& layout, TupleOutput output, std::uint64_t cell,
                 std::span<CellEntry> counts, Add add) {
  const bool vote = output == TupleOutput::vote;
  if (counts.empty()) {
    return share_unseen(vote ? UnseenCell::first_leading_vote : UnseenCell::own_votes, layout.order,
                        votes_of_cell(layout, cell).data(), add);
  }
  for (const CellEntry& entry : (vote ? to_first_votes : to_probabilities)(counts)) {
    add(entry.label, entry.value);
  }
}

// Takes the leading entries, which belong to this cell, off a list.
inline std::span<CellEntry> take_cell(std::span<CellEntry>& entries, std::uint64_t cell) {
  std::size_t n = 0;
  while (n < entries.size() && entries[n].cell == cell) ++n;
  return std::exchange(entries, entries.subspan(n)).first(n);
}

}  // namespace eoc::fusion
