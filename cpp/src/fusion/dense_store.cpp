// The layout in which every cell points to a value for each class.
#include <algorithm>
#include <unordered_map>

#include "eoc/large_array.hpp"
#include "fusion/cell_store.hpp"
#include "fusion/tuple_outputs.hpp"
#include "kernels/votes.hpp"

namespace eoc::fusion {
namespace {

// One thread's rows of values. Most cells split 1 evenly among a few classes. Such cells share
// their rows, which keeps the table small enough for the cache.
class alignas(64) ValueRows {
 public:
  explicit ValueRows(Index classes) : classes_(classes) {}

  const double* row_for(std::span<const CellEntry> cell) {
    if (!is_even_split(cell)) return add_row(cell);
    std::uint64_t labels = 0;
    for (const CellEntry& entry : cell) labels = labels << 16 | (entry.label + 1);
    const double*& shared = shared_[labels];
    if (shared == nullptr) {
      // Shared rows are read most often, so they start on a cache line.
      used_ = round_up(used_, 8);
      shared = add_row(cell);
    }
    return shared;
  }

 private:
  // The kernels read the padded width, which may reach into the next row.
  const double* add_row(std::span<const CellEntry> cell) {
    constexpr Index kMaxChunkValues = 1 << 21;
    const Index width = padded_width(classes_);
    if (used_ + width > chunk_size_) {
      chunk_size_ = std::clamp(2 * chunk_size_, 16 * width, kMaxChunkValues);
      chunks_.push_back(make_large_array<double>(chunk_size_));
      used_ = 0;
    }
    double* row = &chunks_.back()[used_];
    used_ += classes_;
    std::fill_n(row, width, 0.0);
    for (const CellEntry& entry : cell) row[entry.label] = entry.value;
    return row;
  }

  Index classes_;
  Index chunk_size_ = 0;
  Index used_ = 0;
  std::vector<LargeArray<double>> chunks_;
  std::unordered_map<std::uint64_t, const double*> shared_;
};

class DenseStore final : public CellStore {
 public:
  DenseStore(const TableRecipe& recipe, Occupancy occupancy)
      : CellStore(recipe, dense_bytes_per_tuple(recipe.layout, occupancy)),
        n_cells_(layout_.cells_per_tuple()),
        cells_(make_large_array<const double*>(n_cells_ * layout_.tuples)) {
    for (int thread = 0; thread < max_threads(); ++thread) rows_.emplace_back(layout_.classes);
    const std::vector<const double*> unseen = unseen_rows();
    build(recipe, [&](const Run& run, Index i, std::span<const CellEntry> entries, int thread) {
      const double** cells = &cells_[(run.first + i) * n_cells_];
      std::ranges::copy(unseen, cells);
      for_each_cell(entries, [&](auto cell) { cells[cell[0].cell] = rows_[thread].row_for(cell); });
    });
  }

 private:
  // Each cell's values if it has no entries.
  std::vector<const double*> unseen_rows() {
    std::vector<const double*> rows;
    std::vector<CellEntry> entries;
    for (std::uint64_t cell = 0; cell < layout_.cells_per_tuple(); ++cell) {
      entries.clear();
      share_unseen(unseen_, layout_.order, votes_of_cell(layout_, cell).data(),
                   [&](ClassCode label, double value) { entries.push_back({cell, value, label}); });
      rows.push_back(rows_[0].row_for(entries));
    }
    return rows;
  }

  DenseRun cells_of(const Run& run) const {
    return {&cells_[run.first * n_cells_],
            {run.tuples[0].data(), std::ssize(run.tuples), kMaxOrder},
            layout_.order,
            layout_.classes};
  }

  void add_run(const Run& run, std::span<const ClassCode* const> rows,
               MatrixView<double> scores) const override {
    // Fetching the run in order is quicker than missing the cache wherever the votes lead.
    if (layout_.classes > 4 && scores.rows >= n_cells_) {
      for (Index i = run.first * n_cells_; i < (run.first + std::ssize(run.tuples)) * n_cells_; ++i)
        for (Index c = 0; c < layout_.classes; c += 8) __builtin_prefetch(cells_[i] + c, 0, 2);
    }
    kernels<VoteKernels>().add_cells(cells_of(run), rows.data(), scores);
  }

  void write_run(const Run& run, VoteView votes, CubeView<double> out) const override {
    kernels<VoteKernels>().copy_cells(cells_of(run), votes, out.data, out.members * out.classes);
  }

  Index n_cells_;
  LargeArray<const double*> cells_;
  std::vector<ValueRows> rows_;
};

}  // namespace

double dense_bytes_per_tuple(const TupleLayout& layout, Occupancy occupancy) {
  const auto cells = static_cast<double>(layout.cells_per_tuple());
  // All tuples share the rows of the unseen cells.
  const double rows = occupancy.uneven_cells + cells / layout.tuples;
  return 8 * (cells + rows * layout.classes);
}

std::unique_ptr<CellStore> make_dense_store(const TableRecipe& recipe, Occupancy occupancy) {
  return std::make_unique<DenseStore>(recipe, occupancy);
}

}  // namespace eoc::fusion
