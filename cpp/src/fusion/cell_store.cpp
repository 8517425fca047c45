#include "fusion/cell_store.hpp"

#include <string>

#include "eoc/checks.hpp"
#include "fusion/sparse_store.hpp"
#include "kernels/votes.hpp"

namespace eoc::fusion {
namespace {

constexpr double kRunBytes = 1 << 17;
constexpr double kDenseBudget = 1 << 28;

// Enough runs to keep several threads building, unless the work is too little to share.
Index choose_run_length(const TableRecipe& recipe, double bytes_per_group) {
  const Index groups = recipe.grouping.groups;
  const bool little = groups * (recipe.steps_per_group + bytes_per_group / 8) < 1 << 12;
  const auto cached = static_cast<Index>(std::max(kRunBytes / bytes_per_group, 4.0));
  return std::min({cached, CellStore::kMaxRun, little ? groups : std::max<Index>(groups / 4, 1)});
}

}  // namespace

CellStore::CellStore(const TableRecipe& recipe, double bytes_per_group)
    : grouping_(recipe.grouping),
      unseen_(recipe.unseen),
      run_length_(choose_run_length(recipe, bytes_per_group)),
      highest_(unseen_ == UnseenCell::nothing ? 0 : 1) {
  require_memory(2 * bytes_per_group * grouping_.groups,
                 "The confusion matrices of " + std::to_string(grouping_.groups) +
                     " groups of members, with as much again to work in,");
  Group group = grouping_.group(0);
  for (Index i = 0; i < grouping_.groups; i += run_length_) {
    run_starts_.push_back(group);
    for (Index step = 0; step < run_length_; ++step) grouping_.advance(group);
  }
}

CellStore::Run CellStore::run(Index index, std::span<Group, kMaxRun> room) const {
  const Index first = index * run_length_;
  const auto groups = room.first(std::min(run_length_, grouping_.groups - first));
  Group group = run_starts_[index];
  for (Group& slot : groups) {
    slot = group;
    grouping_.advance(group);
  }
  return {index, first, groups};
}

void CellStore::build(const TableRecipe& recipe, const AddGroup& add_group) {
  struct alignas(64) Worker {
    CellScratch scratch;
    double lowest = 0;
    double highest = 0;
  };
  std::vector<Worker> workers(max_threads());
  parallel_for(n_runs(), [&](Index index, int thread) {
    Worker& worker = workers[thread];
    Group room[kMaxRun];
    const Run part = run(index, room);
    for (Index i = 0; i < std::ssize(part.groups); ++i) {
      const auto entries = recipe.entries(part.groups[i], worker.scratch);
      for (const CellEntry& entry : entries) {
        if (entry.value < worker.lowest) worker.lowest = entry.value;
        if (entry.value > worker.highest) worker.highest = entry.value;
      }
      add_group(part, i, entries, thread);
      if (i % 8 == 7) poll_interrupt();
    }
  });
  for (const Worker& worker : workers) {
    lowest_ = std::min(lowest_, worker.lowest);
    highest_ = std::max(highest_, worker.highest);
  }
}

void CellStore::add_values(std::span<const ClassCode* const> rows,
                           MatrixView<double> scores) const {
  Group room[kMaxRun];
  for (Index index = 0; index < n_runs(); ++index) {
    add_run(run(index, room), rows, scores);
    if (index % 16 == 15) poll_interrupt();
  }
}

void CellStore::for_each_tile(Index rows, Index values_per_cell,
                              const std::function<void(const Run&, Index, Index)>& task) const {
  const Index tile_rows = ceil_div(1 << 15, run_length_ * values_per_cell);
  const Index tiles_per_run = ceil_div(rows, tile_rows);
  parallel_for(tiles_per_run * n_runs(), [&](Index tile, int) {
    Group room[kMaxRun];
    const Index begin = tile % tiles_per_run * tile_rows;
    task(run(tile / tiles_per_run, room), begin, std::min(begin + tile_rows, rows));
  });
}

void CellStore::write_values(VoteView votes, CubeView<double> out) const {
  for_each_tile(votes.rows, out.classes, [&](const Run& run, Index begin, Index end) {
    write_run(run, {votes.row(begin), end - begin, votes.cols},
              {out.at(begin, run.first), end - begin, out.members, out.classes});
  });
}

void CellStore::visit_values(
    VoteView votes, const std::function<void(Index, CubeView<const double>)>& visit) const {
  const Index classes = grouping_.classes;
  const Index step = std::min(round_up(ceil_div(1 << 12, run_length_ * classes), 8), votes.rows);
  const auto values = make_large_array<double>(step * run_length_ * classes);
  Group room[kMaxRun];
  for (Index index = 0; index < n_runs(); ++index) {
    const Run part = run(index, room);
    for (Index first = 0; first < votes.rows; first += step) {
      const Index n = std::min(step, votes.rows - first);
      write_run(part, {votes.row(first), n, votes.cols},
                {values.get(), n, std::ssize(part.groups), classes});
      visit(first, {values.get(), n, std::ssize(part.groups), classes});
    }
    poll_interrupt();
  }
}

Index rows_per_block(Index rows, const Grouping& grouping) {
  const Index row_bytes =
      8 * padded_width(grouping.classes) + 2 * std::min<Index>(grouping.members, 64);
  const Index cached = std::clamp<Index>((1 << 19) / row_bytes, 8, 2048);
  const Index worth_a_thread = ceil_div(1 << 14, grouping.groups + grouping.classes);
  const Index rounds = std::max<Index>(ceil_div(rows, cached * max_threads()), 1);
  return std::max(ceil_div(rows, rounds * max_threads()), std::min(worth_a_thread, cached));
}

Occupancy sample_occupancy(const TableRecipe& recipe) {
  const Index groups = recipe.grouping.groups;
  const Index samples = std::clamp<Index>(groups / 64, 1, 32);
  CellScratch scratch;
  Occupancy total;
  for (Index i = 0; i < samples; ++i) {
    const Group group = recipe.grouping.group((2 * i + 1) * groups / (2 * samples));
    for_each_cell(recipe.entries(group, scratch), [&](std::span<const CellEntry> cell) {
      total.cells += 1;
      total.entries += static_cast<double>(cell.size());
      total.mixed_cells += !is_certain(cell);
    });
    poll_interrupt();
  }
  return {total.cells / samples, total.entries / samples, total.mixed_cells / samples};
}

std::unique_ptr<CellStore> make_store(const TableRecipe& recipe) {
  const Grouping& grouping = recipe.grouping;
  const Occupancy occupancy = sample_occupancy(recipe);
  const double dense = dense_bytes_per_group(grouping);
  const double sparse = sparse_bytes_per_group(grouping, occupancy);
  // Adding one listed entry costs about as much as adding a whole vector of classes, while those
  // are in cache.
  const double values_per_entry = dense <= kRunBytes ? 8 : 3;
  const bool quick = grouping.classes <= 16 ||
                     values_per_entry * occupancy.entries >= occupancy.cells * grouping.classes;
  const double allowance = dense * grouping.groups <= kDenseBudget ? 32 : 2;
  if (quick && dense <= allowance * sparse) return make_dense_store(recipe);
  return std::make_unique<SparseStore>(recipe, occupancy);
}

}  // namespace eoc::fusion
