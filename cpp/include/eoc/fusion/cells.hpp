// Confusion counts of tuples of one, two or three members. A cell is one combination of a
// tuple's votes.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "eoc/fusion/decisions.hpp"
#include "eoc/grouped.hpp"
#include "eoc/large_array.hpp"

namespace eoc::fusion {

inline constexpr int kMaxOrder = 3;
inline constexpr Index kMaxTuples = Index{1} << 25;

using MemberTuple = std::array<std::int32_t, kMaxOrder>;

// All tuples of `order` members, in lexicographic order.
struct TupleLayout {
  TupleLayout(Index n_members, Index n_classes, int tuple_size);

  // The tuples that lie within any `n` of the members.
  double tuples_among(Index n) const;
  std::uint64_t cells_per_tuple() const;
  MemberTuple tuple(Index position) const;
  Index position(const MemberTuple& tuple) const;
  void advance(MemberTuple& tuple) const;

  Index members;
  Index classes;
  int order;
  Index tuples;
};

// `cell` is the tuple's votes, read as digits in base `classes`.
struct CellEntry {
  std::uint64_t cell;
  double value;
  ClassCode label;
};

// Calls visit(entries) for the entries of each cell in turn.
template <class Entry, class Visit>
void for_each_cell(std::span<Entry> entries, Visit visit) {
  for_each_equal_run(entries, &CellEntry::cell, visit);
}

// One thread's working memory.
struct CellScratch {
  std::vector<CellEntry> entries;
  std::vector<std::uint32_t> rows, offsets, counts, spare;
  std::vector<double> sums;
  // The tuple for whose leading members `rows` and `offsets` were prepared.
  MemberTuple prepared{-1, -1, -1};
};

// Training weight by cell and true class.
class CellCounter {
 public:
  CellCounter(TrainingVotes training, TupleLayout layout);

  // The entries that have weight, ordered by cell and then label. They live in `scratch`.
  std::span<CellEntry> count(const MemberTuple& tuple, CellScratch& scratch) const;

 private:
  const ClassCode* column(Index member) const { return columns_.get() + member * rows_; }
  void count_single_members();
  void prepare_leaders(const MemberTuple& tuple, CellScratch& scratch) const;
  std::span<CellEntry> count_in_place(const MemberTuple& tuple, CellScratch& scratch) const;
  std::span<CellEntry> count_by_sorting(const MemberTuple& tuple, CellScratch& scratch) const;

  TrainingVotes training_;
  TupleLayout layout_;
  Index rows_;
  LargeArray<ClassCode> columns_;
  bool in_place_;
  // Members x votes x labels. With these, rows on which a tuple's leading members are right need
  // no counting: their cells follow by subtraction, which is exact without weights.
  std::vector<std::uint32_t> single_counts_;
  std::vector<std::uint32_t> rows_by_label_;
};

}  // namespace eoc::fusion
