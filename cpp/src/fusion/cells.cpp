#include "eoc/fusion/cells.hpp"

#include <algorithm>
#include <numeric>

#include "eoc/parallel.hpp"

#include "kernels/votes.hpp"

namespace eoc::fusion {
namespace {

using Rows = std::vector<std::uint32_t>;

// A counter for every cell and label beats sorting the rows while it is cheap to scan.
bool counts_in_place(const TupleLayout& layout, Index rows) {
  const double counters = static_cast<double>(layout.cells_per_tuple()) * layout.classes;
  return counters <= std::min(8.0 * rows + 256, 0x1p22);
}

void sort_stably(const Rows& rows, const ClassCode* keys, Index n_keys, Rows& starts,
                 Rows& sorted) {
  starts.assign(n_keys + 1, 0);
  for (Index r = 0; r < std::ssize(rows); ++r) ++starts[keys[r] + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  sorted.resize(rows.size());
  for (const std::uint32_t row : rows) sorted[starts[keys[row]]++] = row;
}

template <class Count>
std::span<CellEntry> occupied_entries(const std::vector<Count>& counts, Index classes, Index rows,
                                      std::vector<CellEntry>& entries) {
  entries.resize(std::min(std::ssize(counts), rows) + 1);
  CellEntry* next = entries.data();
  const Count* count = counts.data();
  for (std::uint64_t cell = 0; count < counts.data() + counts.size(); ++cell) {
    for (Index label = 0; label < classes; ++label, ++count) {
      *next = {cell, static_cast<double>(*count), static_cast<ClassCode>(label)};
      next += *count > 0;
    }
  }
  return {entries.data(), next};
}

// Adds the rows that were left out of `counts`, given one member's counts over all rows.
void add_rows_with_right_leaders(const std::uint32_t* single, const TupleLayout& layout,
                                 Rows& missing, Rows& counts) {
  const Index classes = layout.classes;
  const Index plane = classes * classes;
  missing.assign(single, single + plane);
  for (Index first = 0; first < std::ssize(counts); first += plane) {
    for (Index i = 0; i < plane; ++i) missing[i] -= counts[first + i];
  }
  const Index diagonal_step = plane * (layout.order == 2 ? 1 : classes + 1);
  for (Index label = 0; label < classes; ++label) {
    for (Index i = label; i < plane; i += classes) counts[label * diagonal_step + i] = missing[i];
  }
}

}  // namespace

CellCounter::CellCounter(TrainingVotes training, TupleLayout layout)
    : training_(training),
      layout_(layout),
      rows_(training.votes.rows),
      columns_(make_large_array<ClassCode>(training.votes.size())),
      in_place_(counts_in_place(layout, rows_)) {
  const VoteView votes = training.votes;
  const auto& kernel = kernels<VoteKernels>();
  parallel_ranges(rows_, round_up(1 + (1 << 16) / votes.cols, 256),
                  [&](Index begin, Index end, int) {
                    kernel.transpose({votes.row(begin), end - begin, votes.cols},
                                     columns_.get() + begin, rows_);
                  });
  if (!in_place_) {
    Rows rows(rows_), starts;
    std::iota(rows.begin(), rows.end(), 0);
    sort_stably(rows, training.target.data(), layout.classes, starts, rows_by_label_);
  } else if (layout.order > 1 && training.weights.empty()) {
    count_single_members();
  }
}

void CellCounter::count_single_members() {
  const Index classes = layout_.classes;
  single_counts_.resize(layout_.members * classes * classes);
  parallel_ranges(layout_.members, (1 << 15) / rows_, [&](Index begin, Index end, int) {
    for (Index member = begin; member < end; ++member) {
      std::uint32_t* counts = &single_counts_[member * classes * classes];
      const ClassCode* votes = column(member);
      for (Index r = 0; r < rows_; ++r) ++counts[votes[r] * classes + training_.target[r]];
    }
  });
}

std::span<CellEntry> CellCounter::count(const MemberTuple& tuple, CellScratch& scratch) const {
  return in_place_ ? count_in_place(tuple, scratch) : count_by_sorting(tuple, scratch);
}

// Lists the rows to count, each with its counter's position but for the last member's vote.
void CellCounter::prepare_leaders(const MemberTuple& tuple, CellScratch& scratch) const {
  const int leaders = layout_.order - 1;
  if (scratch.prepared[0] >= 0 &&
      std::equal(tuple.begin(), tuple.begin() + leaders, scratch.prepared.begin())) {
    return;
  }
  scratch.prepared = tuple;
  scratch.rows.resize(rows_);
  scratch.offsets.resize(rows_);
  const auto classes = static_cast<std::uint32_t>(layout_.classes);
  const std::uint32_t first_step = leaders == 2 ? classes * classes * classes : 0;
  const std::uint32_t last_step = leaders >= 1 ? classes * classes : 0;
  const ClassCode* first = column(tuple[0]);
  const ClassCode* last = column(tuple[std::max(leaders - 1, 0)]);
  const bool every_row = single_counts_.empty();
  Index kept = 0;
  for (Index r = 0; r < rows_; ++r) {
    const ClassCode label = training_.target[r];
    scratch.rows[kept] = static_cast<std::uint32_t>(r);
    scratch.offsets[kept] = first[r] * first_step + last[r] * last_step + label;
    kept += every_row | (first[r] != label) | (last[r] != label);
  }
  scratch.rows.resize(kept);
}

std::span<CellEntry> CellCounter::count_in_place(const MemberTuple& tuple,
                                                 CellScratch& scratch) const {
  prepare_leaders(tuple, scratch);
  const Index classes = layout_.classes;
  const Index member = tuple[layout_.order - 1];
  const ClassCode* votes = column(member);
  const std::uint32_t* offsets = scratch.offsets.data();
  if (!training_.weights.empty()) {
    scratch.sums.assign(layout_.cells_per_tuple() * classes, 0);
    for (Index r = 0; r < rows_; ++r) {
      scratch.sums[offsets[r] + votes[r] * classes] += training_.weights[r];
    }
    return occupied_entries(scratch.sums, classes, rows_, scratch.entries);
  }
  scratch.counts.assign(layout_.cells_per_tuple() * classes, 0);
  for (const std::uint32_t row : scratch.rows) ++scratch.counts[*offsets++ + votes[row] * classes];
  if (!single_counts_.empty()) {
    add_rows_with_right_leaders(&single_counts_[member * classes * classes], layout_, scratch.spare,
                                scratch.counts);
  }
  return occupied_entries(scratch.counts, classes, rows_, scratch.entries);
}

std::span<CellEntry> CellCounter::count_by_sorting(const MemberTuple& tuple,
                                                   CellScratch& scratch) const {
  const Index classes = layout_.classes;
  const Rows* rows = &rows_by_label_;
  for (int k = layout_.order - 1; k >= 0; --k) {
    Rows& sorted = k % 2 ? scratch.spare : scratch.rows;
    sort_stably(*rows, column(tuple[k]), classes, scratch.offsets, sorted);
    rows = &sorted;
  }
  scratch.entries.resize(rows_ + 1);
  // The first entry matches no row, and is not returned.
  CellEntry* last = scratch.entries.data();
  CellEntry current{~std::uint64_t{0}, 0, 0};
  for (const std::uint32_t row : *rows) {
    const double weight = training_.weight(row);
    if (weight == 0) continue;
    std::uint64_t cell = 0;
    for (int k = 0; k < layout_.order; ++k) cell = cell * classes + column(tuple[k])[row];
    const ClassCode label = training_.target[row];
    const bool same = (cell == current.cell) & (label == current.label);
    current = {cell, current.value * same + weight, label};
    last += !same;
    *last = current;
  }
  return {scratch.entries.data() + 1, last + 1};
}

}  // namespace eoc::fusion
