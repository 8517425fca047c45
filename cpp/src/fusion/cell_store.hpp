// A vote table's values, kept in whichever of two layouts suits them.
#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include "eoc/fusion/vote_table.hpp"
#include "eoc/parallel.hpp"

namespace eoc::fusion {

// Means over a sample of the tuples.
struct Occupancy {
  double cells = 0;
  double entries = 0;
  // The cells that are anything but one entry of 1.
  double mixed_cells = 0;
  // Those of them that are no even split.
  double uneven_cells = 0;
};

// Consecutive tuples are built, and read, in runs that fit in cache.
class CellStore {
 public:
  static constexpr Index kMaxRun = 256;

  virtual ~CellStore() = default;

  // Adds every tuple's values to the scores of each row, in the order of the tuples, so that the
  // layout changes no result. `scores` has the kernels' padded width.
  void add_values(std::span<const ClassCode* const> rows, MatrixView<double> scores) const;

  // Writes each tuple's values for each row.
  void write_values(VoteView votes, CubeView<double> out) const;

  // Calls visit(first row, values) for small tiles of the same, which cover every row and tuple.
  void visit_values(VoteView votes,
                    const std::function<void(Index, CubeView<const double>)>& visit) const;

  const TupleLayout& layout() const { return layout_; }
  // No two values differ by more than this.
  double spread() const { return highest_ - lowest_; }

 protected:
  struct Run {
    Index index;
    Index first;
    std::span<const MemberTuple> tuples;
  };

  CellStore(const TableRecipe& recipe, double bytes_per_tuple);

  Index n_runs() const { return std::ssize(run_starts_); }

  // Calls task(run, begin, end) for ranges of rows and every run, on all threads.
  void for_each_tile(Index rows, Index values_per_cell,
                     const std::function<void(const Run&, Index, Index)>& task) const;

  // Calls add_tuple(run, position in the run, entries, thread) for each tuple, a run to a thread.
  using AddTuple = std::function<void(const Run&, Index, std::span<const CellEntry>, int)>;
  void build(const TableRecipe& recipe, const AddTuple& add_tuple);

  virtual void add_run(const Run& run, std::span<const ClassCode* const> rows,
                       MatrixView<double> scores) const = 0;

  // `out` starts at the run's first tuple.
  virtual void write_run(const Run& run, VoteView votes, CubeView<double> out) const = 0;

  TupleLayout layout_;
  UnseenCell unseen_;

 private:
  Run run(Index index, std::span<MemberTuple, kMaxRun> buffer) const;

  Index run_length_;
  std::vector<MemberTuple> run_starts_;
  double lowest_ = 0;
  double highest_ = 0;
};

// Long blocks read the table less often; short ones keep scores and votes in cache.
Index rows_per_block(Index rows, const TupleLayout& layout);

double dense_bytes_per_tuple(const TupleLayout& layout, Occupancy occupancy);
std::unique_ptr<CellStore> make_dense_store(const TableRecipe& recipe, Occupancy occupancy);

Occupancy sample_occupancy(const TableRecipe& recipe);
std::unique_ptr<CellStore> make_store(const TableRecipe& recipe);

inline bool is_certain(std::span<const CellEntry> cell) {
  return cell.size() == 1 && cell[0].value == 1;
}

// Whether up to four classes get equal shares of 1.
inline bool is_even_split(std::span<const CellEntry> cell) {
  constexpr double kShares[] = {0, 1, 1.0 / 2, 1.0 / 3, 1.0 / 4};
  return cell.size() <= 4 && std::ranges::all_of(cell, [&](const CellEntry& entry) {
           return entry.value == kShares[cell.size()];
         });
}

}  // namespace eoc::fusion
