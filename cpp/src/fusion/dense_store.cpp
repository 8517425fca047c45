#include <algorithm>

#include "eoc/large_array.hpp"
#include "fusion/cell_store.hpp"
#include "fusion/tuple_outputs.hpp"
#include "kernels/votes.hpp"

namespace eoc::fusion {
namespace {

class DenseStore final : public CellStore {
 public:
  explicit DenseStore(const TableRecipe& recipe)
      : CellStore(recipe, dense_bytes_per_tuple(recipe.layout)),
        tuple_size_(layout_.cells_per_tuple() * layout_.classes),
        values_(make_large_array<double>(tuple_size_ * layout_.tuples + kRowPadding)) {
    std::fill_n(values_.get() + tuple_size_ * layout_.tuples, kRowPadding, 0.0);
    const std::vector<double> blank = unseen_values();
    const Index classes = layout_.classes;
    build(recipe, [&](const Run& run, Index i, std::span<const CellEntry> entries, int) {
      double* values = values_.get() + (run.first + i) * tuple_size_;
      std::ranges::copy(blank, values);
      if (unseen_ != UnseenCell::nothing) {
        for (const CellEntry& entry : entries) {
          double* cell = values + entry.cell * classes;
          for (const ClassCode vote : votes_of_cell_[entry.cell]) cell[vote] = 0;
        }
      }
      for (const CellEntry& entry : entries)
        values[entry.cell * classes + entry.label] = entry.value;
    });
    votes_of_cell_ = {};
  }

 private:
  // One tuple's values if no cell had entries.
  std::vector<double> unseen_values() {
    std::vector<double> values(tuple_size_);
    votes_of_cell_.resize(layout_.cells_per_tuple());
    for (Index cell = 0; cell < std::ssize(votes_of_cell_); ++cell) {
      const auto& votes = votes_of_cell_[cell] = votes_of_cell(layout_, cell);
      share_unseen(unseen_, layout_.order, votes.data(), [&](ClassCode label, double value) {
        values[cell * layout_.classes + label] = value;
      });
    }
    return values;
  }

  DenseRun cells_of(const Run& run) const {
    return {values_.get() + run.first * tuple_size_,
            {run.tuples[0].data(), std::ssize(run.tuples), kMaxOrder},
            layout_.order,
            layout_.classes,
            layout_.classes};
  }

  void add_run(const Run& run, std::span<const ClassCode* const> rows,
               MatrixView<double> scores) const override {
    kernels<VoteKernels>().add_cells(cells_of(run), rows.data(), scores);
  }

  void write_run(const Run& run, VoteView votes, CubeView<double> out) const override {
    kernels<VoteKernels>().copy_cells(cells_of(run), votes, out.data, out.members * out.classes);
  }

  Index tuple_size_;
  LargeArray<double> values_;
  std::vector<std::array<ClassCode, kMaxOrder>> votes_of_cell_;
};

}  // namespace

double dense_bytes_per_tuple(const TupleLayout& layout) {
  return static_cast<double>(layout.cells_per_tuple()) * layout.classes * sizeof(double);
}

std::unique_ptr<CellStore> make_dense_store(const TableRecipe& recipe) {
  return std::make_unique<DenseStore>(recipe);
}

}  // namespace eoc::fusion
