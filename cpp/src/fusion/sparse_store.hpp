// The layout that keeps a vote table's occupied cells only.
#pragma once

#include <cstdint>
#include <vector>

#include "fusion/cell_store.hpp"

namespace eoc::fusion {

// A cell's high bits choose a bucket, in which its low bits are searched for. With no low bits,
// every cell has its own place and there is no search.
struct Buckets {
  Buckets(const TupleLayout& layout, Occupancy occupancy);

  int low_bits = 0;
  Index per_tuple;
};

double sparse_bytes_per_tuple(const TupleLayout& layout, Occupancy occupancy);

class SparseStore final : public CellStore {
 public:
  SparseStore(const TableRecipe& recipe, Occupancy occupancy);

  // For a table in which each cell gives 1 to one class: that class, for each tuple.
  void write_labels(VoteView votes, MatrixView<ClassCode> out) const;

 private:
  // Below the number of classes, a cell's content is the class that gets 1. From there up it
  // numbers a list of values.
  using Content = std::uint32_t;
  static constexpr Content kUnseen = ~Content{0};

  struct StoredRun {
    std::vector<std::uint32_t> bucket_starts{0};
    std::vector<std::uint16_t> keys;
    std::vector<Content> contents;
    std::vector<std::uint32_t> list_starts{0};
    std::vector<ClassCode> labels;
    std::vector<double> values;
  };

  Content add_content(StoredRun& stored, std::span<const CellEntry> cell) const;
  void place_cells(StoredRun& stored, std::span<const CellEntry> entries) const;
  void list_cells(StoredRun& stored, std::span<const CellEntry> entries) const;
  Content find(const StoredRun& stored, Index tuple, std::uint64_t cell) const;

  // Calls visit(row, tuple, content, the tuple's votes) for each row and each tuple of the run.
  template <int order = kMaxOrder, class RowAt, class Visit>
  void look_up(const Run& run, Index n_rows, RowAt row_at, Visit visit) const;
  void add_content_to(const StoredRun& stored, Content content, const ClassCode* votes,
                      double* scores) const;

  void add_run(const Run& run, std::span<const ClassCode* const> rows,
               MatrixView<double> scores) const override;
  void write_run(const Run& run, VoteView votes, CubeView<double> out) const override;

  Buckets buckets_;
  std::vector<StoredRun> runs_;
};

}  // namespace eoc::fusion
