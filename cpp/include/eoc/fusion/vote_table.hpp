// Rules whose class scores are a sum, over tuples of members, of values looked up by their votes.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "eoc/fusion/cells.hpp"

namespace eoc::fusion {

// What a cell without entries gives: nothing, or 1 in equal shares to the tuple's own votes, to the
// most frequent of them, or to the first of those.
enum class UnseenCell { nothing, own_votes, leading_votes, first_leading_vote };

struct TableRecipe {
  TupleLayout layout;
  // A tuple's entries, ordered by cell. Called from several threads, each with its own scratch.
  std::function<std::span<const CellEntry>(const MemberTuple&, CellScratch&)> entries;
  // About how many rows or counts each such call reads.
  Index steps_per_tuple;
  UnseenCell unseen = UnseenCell::nothing;
  ScoreScale scale = ScoreScale::linear;
  // The classes' scores before any look-up. Empty means zeros.
  std::vector<double> bias = {};
};

class CellStore;

class VoteTable {
 public:
  explicit VoteTable(const TableRecipe& recipe);

  void predict(VoteView votes, Decisions out) const;
  const TupleLayout& layout() const { return layout_; }

 private:
  // Calls take(first, scores) for blocks of the rows whose votes are at row_at(i).
  template <class RowAt, class Take>
  void score(Index n_rows, RowAt row_at, Take take) const;
  std::vector<Index> decisive_agreement() const;

  TupleLayout layout_;
  ScoreScale scale_;
  std::vector<double> bias_;
  std::shared_ptr<const CellStore> store_;
};

}  // namespace eoc::fusion
