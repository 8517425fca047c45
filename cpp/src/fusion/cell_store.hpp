// A vote table's values, kept in whichever of two layouts suits them.
#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include "eoc/fusion/vote_table.hpp"
#include "eoc/parallel.hpp"

namespace eoc::fusion {

// Means over a sample of the groups.
struct Occupancy {
  double cells = 0;
  double entries = 0;
  // The cells that are anything but one entry of 1.
  double mixed_cells = 0;
};

// Consecutive groups are built, and read, in runs that fit in cache.
class CellStore {
 public:
  static constexpr Index kMaxRun = 256;

  virtual ~CellStore() = default;

  // Adds every group's values to the scores of each row, in the order of the groups, so that the
  // layout changes no result. `scores` has the kernels' padded width.
  void add_values(std::span<const ClassCode* const> rows, MatrixView<double> scores) const;

  // Writes each group's values for each row.
  void write_values(VoteView votes, CubeView<double> out) const;

  // Calls visit(first row, values) for small tiles of the same, which cover every row and group.
  void visit_values(VoteView votes,
                    const std::function<void(Index, CubeView<const double>)>& visit) const;

  const Grouping& grouping() const { return grouping_; }
  // No two values differ by more than this.
  double spread() const { return highest_ - lowest_; }

 protected:
  struct Run {
    Index index;
    Index first;
    std::span<const Group> groups;
  };

  CellStore(const TableRecipe& recipe, double bytes_per_group);

  Index n_runs() const { return std::ssize(run_starts_); }

  // Calls task(run, begin, end) for ranges of rows and every run, on all threads.
  void for_each_tile(Index rows, Index values_per_cell,
                     const std::function<void(const Run&, Index, Index)>& task) const;

  // Calls add_group(run, position in the run, entries, thread) for each group, a run to a thread.
  using AddGroup = std::function<void(const Run&, Index, std::span<const CellEntry>, int)>;
  void build(const TableRecipe& recipe, const AddGroup& add_group);

  virtual void add_run(const Run& run, std::span<const ClassCode* const> rows,
                       MatrixView<double> scores) const = 0;

  // `out` starts at the run's first group.
  virtual void write_run(const Run& run, VoteView votes, CubeView<double> out) const = 0;

  Grouping grouping_;
  UnseenCell unseen_;

 private:
  Run run(Index index, std::span<Group, kMaxRun> room) const;

  Index run_length_;
  std::vector<Group> run_starts_;
  double lowest_ = 0;
  double highest_ = 0;
};

// Long blocks read the table less often; short ones keep scores and votes in cache.
Index rows_per_block(Index rows, const Grouping& grouping);

// One value for every cell and class.
double dense_bytes_per_group(const Grouping& grouping);
std::unique_ptr<CellStore> make_dense_store(const TableRecipe& recipe);

Occupancy sample_occupancy(const TableRecipe& recipe);
std::unique_ptr<CellStore> make_store(const TableRecipe& recipe);

inline bool is_certain(std::span<const CellEntry> cell) {
  return cell.size() == 1 && cell[0].value == 1;
}

}  // namespace eoc::fusion
