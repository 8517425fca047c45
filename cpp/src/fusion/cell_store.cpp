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
Index choose_run_length(const TableRecipe& recipe, double bytes_per_tuple) {
  const Index tuples = recipe.layout.tuples;
  const bool little = tuples * (recipe.steps_per_tuple + bytes_per_tuple / 8) < 1 << 12;
  const auto cached = static_cast<Index>(std::max(kRunBytes / bytes_per_tuple, 4.0));
  return std::min({cached, CellStore::kMaxRun, little ? tuples : std::max<Index>(tuples / 4, 1)});
}

}  // namespace

CellStore::CellStore(const TableRecipe& recipe, double bytes_per_tuple)
    : layout_(recipe.layout),
      unseen_(recipe.unseen),
      run_length_(choose_run_length(recipe, bytes_per_tuple)),
      highest_(unseen_ == UnseenCell::nothing ? 0 : 1) {
  require_memory(2 * bytes_per_tuple * layout_.tuples,
                 "The confusion matrices of " + std::to_string(layout_.tuples) +
                     " tuples of members, with as much again to work in,");
  MemberTuple tuple = layout_.tuple(0);
  for (Index i = 0; i < layout_.tuples; i += run_length_) {
    run_starts_.push_back(tuple);
    for (Index step = 0; step < run_length_; ++step) layout_.advance(tuple);
  }
}

CellStore::Run CellStore::run(Index index, std::span<MemberTuple, kMaxRun> buffer) const {
  const Index first = index * run_length_;
  const auto tuples = buffer.first(std::min(run_length_, layout_.tuples - first));
  MemberTuple tuple = run_starts_[index];
  for (MemberTuple& slot : tuples) {
    slot = tuple;
    layout_.advance(tuple);
  }
  return {index, first, tuples};
}

void CellStore::build(const TableRecipe& recipe, const AddTuple& add_tuple) {
  struct alignas(64) Worker {
    CellScratch scratch;
    double lowest = 0;
    double highest = 0;
  };
  std::vector<Worker> workers(max_threads());
  parallel_for(n_runs(), [&](Index index, int thread) {
    Worker& worker = workers[thread];
    MemberTuple buffer[kMaxRun];
    const Run part = run(index, buffer);
    for (Index i = 0; i < std::ssize(part.tuples); ++i) {
      const auto entries = recipe.entries(part.tuples[i], worker.scratch);
      for (const CellEntry& entry : entries) {
        if (entry.value < worker.lowest) worker.lowest = entry.value;
        if (entry.value > worker.highest) worker.highest = entry.value;
      }
      add_tuple(part, i, entries, thread);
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
  MemberTuple buffer[kMaxRun];
  for (Index index = 0; index < n_runs(); ++index) {
    add_run(run(index, buffer), rows, scores);
    if (index % 4 == 3) poll_interrupt();
  }
}

void CellStore::for_each_tile(Index rows, Index values_per_cell,
                              const std::function<void(const Run&, Index, Index)>& task) const {
  const Index tile_rows = ceil_div(1 << 15, run_length_ * values_per_cell);
  const Index tiles_per_run = ceil_div(rows, tile_rows);
  parallel_for(tiles_per_run * n_runs(), [&](Index tile, int) {
    MemberTuple buffer[kMaxRun];
    const Index begin = tile % tiles_per_run * tile_rows;
    task(run(tile / tiles_per_run, buffer), begin, std::min(begin + tile_rows, rows));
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
  const Index classes = layout_.classes;
  const Index step = std::min(round_up(ceil_div(1 << 12, run_length_ * classes), 8), votes.rows);
  const auto values = make_large_array<double>(step * run_length_ * classes);
  MemberTuple buffer[kMaxRun];
  for (Index index = 0; index < n_runs(); ++index) {
    const Run part = run(index, buffer);
    for (Index first = 0; first < votes.rows; first += step) {
      const Index n = std::min(step, votes.rows - first);
      write_run(part, {votes.row(first), n, votes.cols},
                {values.get(), n, std::ssize(part.tuples), classes});
      visit(first, {values.get(), n, std::ssize(part.tuples), classes});
    }
    poll_interrupt();
  }
}

Index rows_per_block(Index rows, const TupleLayout& layout) {
  const Index row_bytes =
      8 * padded_width(layout.classes) + 2 * std::min<Index>(layout.members, 64);
  const Index cached = std::clamp<Index>((1 << 22) / row_bytes, 8, 1 << 14);
  const Index worth_a_thread = ceil_div(1 << 14, layout.tuples + layout.classes);
  const Index rounds = std::max<Index>(ceil_div(rows, cached * max_threads()), 1);
  return std::max(ceil_div(rows, rounds * max_threads()), std::min(worth_a_thread, cached));
}

Occupancy sample_occupancy(const TableRecipe& recipe) {
  const Index tuples = recipe.layout.tuples;
  const Index samples = std::clamp<Index>(tuples / 64, 1, 32);
  CellScratch scratch;
  Occupancy total;
  for (Index i = 0; i < samples; ++i) {
    const MemberTuple tuple = recipe.layout.tuple((2 * i + 1) * tuples / (2 * samples));
    for_each_cell(recipe.entries(tuple, scratch), [&](std::span<const CellEntry> cell) {
      total.cells += 1;
      total.entries += static_cast<double>(cell.size());
      total.mixed_cells += !is_certain(cell);
      total.uneven_cells += !is_even_split(cell);
    });
    poll_interrupt();
  }
  return {total.cells / samples, total.entries / samples, total.mixed_cells / samples,
          total.uneven_cells / samples};
}

std::unique_ptr<CellStore> make_store(const TableRecipe& recipe) {
  const TupleLayout& layout = recipe.layout;
  const Occupancy occupancy = sample_occupancy(recipe);
  const double dense = dense_bytes_per_tuple(layout, occupancy);
  const double sparse = sparse_bytes_per_tuple(layout, occupancy);
  // Adding one listed entry costs about as much as adding a whole vector of classes, while those
  // are in cache.
  const double values_per_entry = dense <= kRunBytes ? 8 : 3;
  const bool quick = layout.classes <= 16 ||
                     values_per_entry * occupancy.entries >= occupancy.cells * layout.classes;
  const double allowance = dense * layout.tuples <= kDenseBudget ? 32 : 2;
  if (quick && dense <= allowance * sparse) return make_dense_store(recipe, occupancy);
  return std::make_unique<SparseStore>(recipe, occupancy);
}

}  // namespace eoc::fusion
