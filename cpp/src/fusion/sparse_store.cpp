#include <algorithm>
#include <limits>

#include "eoc/checks.hpp"
#include "fusion/cell_store.hpp"

namespace eoc::fusion {
namespace {

// Below the number of classes, a cell's content is the class that gets 1. From there up it
// numbers a list of values.
using Content = std::uint32_t;
constexpr Content kUnseen = std::numeric_limits<Content>::max();

// A cell's high bits choose a bucket, in which its low bits are searched for. With no low bits,
// every cell has its own place and there is no search.
struct Buckets {
  Buckets(const Grouping& grouping, Occupancy occupancy) {
    const std::uint64_t cells = grouping.cells_per_group();
    if (cells > 4 * occupancy.cells + 16) {
      while (low_bits < 16 && 4 * static_cast<double>(cells >> low_bits) > occupancy.cells) {
        ++low_bits;
      }
    }
    per_group = static_cast<Index>((cells - 1) >> low_bits) + 1;
  }

  int low_bits = 0;
  Index per_group;
};

struct SparseRun {
  std::vector<std::uint32_t> bucket_starts{0};
  std::vector<std::uint16_t> keys;
  std::vector<Content> contents;
  std::vector<std::uint32_t> list_starts{0};
  std::vector<ClassCode> labels;
  std::vector<double> values;

  void shrink() {
    [](auto&... arrays) { (arrays.shrink_to_fit(), ...); }(bucket_starts, keys, contents,
                                                           list_starts, labels, values);
  }
};

class SparseStore final : public CellStore {
 public:
  SparseStore(const TableRecipe& recipe, Occupancy occupancy)
      : CellStore(recipe, sparse_bytes_per_group(recipe.grouping, occupancy)),
        buckets_(grouping_, occupancy),
        runs_(n_runs()) {
    build(recipe, [&](const Run& run, Index i, std::span<const CellEntry> entries) {
      SparseRun& stored = runs_[run.index];
      require(stored.keys.size() + stored.values.size() + entries.size() < kUnseen / 2,
              "A group of members has too many occupied cells.");
      buckets_.low_bits == 0 ? place_cells(stored, entries) : list_cells(stored, entries);
      if (i + 1 == std::ssize(run.groups)) stored.shrink();
    });
  }

 private:
  Content add_content(SparseRun& stored, std::span<const CellEntry> cell) const {
    if (is_certain(cell)) return cell[0].label;
    for (const CellEntry& entry : cell) {
      stored.labels.push_back(entry.label);
      stored.values.push_back(entry.value);
    }
    stored.list_starts.push_back(static_cast<std::uint32_t>(stored.values.size()));
    return static_cast<Content>(grouping_.classes + stored.list_starts.size() - 2);
  }

  void place_cells(SparseRun& stored, std::span<const CellEntry> entries) const {
    const std::size_t first = stored.contents.size();
    stored.contents.resize(first + buckets_.per_group, kUnseen);
    for_each_cell(entries, [&](std::span<const CellEntry> cell) {
      stored.contents[first + cell[0].cell] = add_content(stored, cell);
    });
  }

  void list_cells(SparseRun& stored, std::span<const CellEntry> entries) const {
    const std::size_t first = stored.bucket_starts.size();
    stored.bucket_starts.resize(first + buckets_.per_group, 0);
    std::uint32_t* ends = stored.bucket_starts.data() + first;
    for_each_cell(entries, [&](std::span<const CellEntry> cell) {
      stored.keys.push_back(static_cast<std::uint16_t>(cell[0].cell));
      stored.contents.push_back(add_content(stored, cell));
      ends[cell[0].cell >> buckets_.low_bits] = static_cast<std::uint32_t>(stored.keys.size());
    });
    for (Index b = 0; b < buckets_.per_group; ++b) ends[b] = std::max(ends[b], ends[b - 1]);
  }

  Content find(const SparseRun& stored, Index group, std::uint64_t cell) const {
    const Index bucket = group * buckets_.per_group + (cell >> buckets_.low_bits);
    if (buckets_.low_bits == 0) return stored.contents[bucket];
    std::size_t at = stored.bucket_starts[bucket];
    std::size_t length = stored.bucket_starts[bucket + 1] - at;
    if (length == 0) return kUnseen;
    const auto key = static_cast<std::uint16_t>(cell);
    for (; length > 1; length -= length / 2)
      at += (stored.keys[at + length / 2] <= key) * (length / 2);
    return stored.keys[at] == key ? stored.contents[at] : kUnseen;
  }

  template <int order>
  void add_group(const SparseRun& stored, Index position, const Group group,
                 std::span<const ClassCode* const> rows, MatrixView<double> scores) const {
    const Index classes = grouping_.classes;
    for (Index r = 0; r < scores.rows; ++r) {
      ClassCode votes[kMaxOrder] = {};
      std::uint64_t cell = 0;
      for (int k = 0; k < order; ++k) cell = cell * classes + (votes[k] = rows[r][group[k]]);
      const Content content = find(stored, position, cell);
      double* score = scores.row(r);
      if (content < classes) {
        score[content] += 1;
      } else if (content == kUnseen) {
        share_unseen(votes, [&](ClassCode label, double value) { score[label] += value; });
      } else {
        const std::uint32_t* list = &stored.list_starts[content - classes];
        for (Index i = list[0]; i < list[1]; ++i) score[stored.labels[i]] += stored.values[i];
      }
    }
  }

  void add_run(const Run& run, std::span<const ClassCode* const> rows,
               MatrixView<double> scores) const override {
    const SparseRun& stored = runs_[run.index];
    for (Index i = 0; i < std::ssize(run.groups); ++i) {
      if (grouping_.order == 1) add_group<1>(stored, i, run.groups[i], rows, scores);
      if (grouping_.order == 2) add_group<2>(stored, i, run.groups[i], rows, scores);
      if (grouping_.order == 3) add_group<3>(stored, i, run.groups[i], rows, scores);
    }
  }

  Buckets buckets_;
  std::vector<SparseRun> runs_;
};

}  // namespace

double sparse_bytes_per_group(const Grouping& grouping, Occupancy occupancy) {
  const Buckets buckets(grouping, occupancy);
  const double listed = occupancy.entries - occupancy.cells + occupancy.mixed_cells;
  return 4.0 * buckets.per_group + (buckets.low_bits > 0 ? 6 * occupancy.cells : 0) +
         4 * occupancy.mixed_cells + 10 * listed;
}

std::unique_ptr<CellStore> make_sparse_store(const TableRecipe& recipe, Occupancy occupancy) {
  return std::make_unique<SparseStore>(recipe, occupancy);
}

}  // namespace eoc::fusion
