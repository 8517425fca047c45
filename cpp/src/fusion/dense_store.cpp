#include <algorithm>

#include "eoc/large_array.hpp"
#include "fusion/cell_store.hpp"
#include "fusion/group_outputs.hpp"
#include "kernels/votes.hpp"

namespace eoc::fusion {
namespace {

class DenseStore final : public CellStore {
 public:
  explicit DenseStore(const TableRecipe& recipe)
      : CellStore(recipe, dense_bytes_per_group(recipe.grouping)),
        group_size_(grouping_.cells_per_group() * grouping_.classes),
        values_(make_large_array<double>(group_size_ * grouping_.groups + kRowPadding)) {
    std::fill_n(values_.get() + group_size_ * grouping_.groups, kRowPadding, 0.0);
    const std::vector<double> blank = unseen_values();
    const Index classes = grouping_.classes;
    build(recipe, [&](const Run& run, Index i, std::span<const CellEntry> entries, int) {
      double* values = values_.get() + (run.first + i) * group_size_;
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
  // One group's values if no cell had entries.
  std::vector<double> unseen_values() {
    std::vector<double> values(group_size_);
    votes_of_cell_.resize(grouping_.cells_per_group());
    for (Index cell = 0; cell < std::ssize(votes_of_cell_); ++cell) {
      const auto& votes = votes_of_cell_[cell] = votes_of_cell(grouping_, cell);
      share_unseen(unseen_, grouping_.order, votes.data(), [&](ClassCode label, double value) {
        values[cell * grouping_.classes + label] = value;
      });
    }
    return values;
  }

  DenseRun cells_of(const Run& run) const {
    return {values_.get() + run.first * group_size_,
            {run.groups[0].data(), std::ssize(run.groups), kMaxOrder},
            grouping_.order,
            grouping_.classes,
            grouping_.classes};
  }

  void add_run(const Run& run, std::span<const ClassCode* const> rows,
               MatrixView<double> scores) const override {
    kernels<VoteKernels>().add_cells(cells_of(run), rows.data(), scores);
  }

  void write_run(const Run& run, VoteView votes, CubeView<double> out) const override {
    kernels<VoteKernels>().copy_cells(cells_of(run), votes, out.data, out.members * out.classes);
  }

  Index group_size_;
  LargeArray<double> values_;
  std::vector<std::array<ClassCode, kMaxOrder>> votes_of_cell_;
};

}  // namespace

double dense_bytes_per_group(const Grouping& grouping) {
  return static_cast<double>(grouping.cells_per_group()) * grouping.classes * sizeof(double);
}

std::unique_ptr<CellStore> make_dense_store(const TableRecipe& recipe) {
  return std::make_unique<DenseStore>(recipe);
}

}  // namespace eoc::fusion
