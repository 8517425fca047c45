#pragma once

#include "kernels/dispatch.hpp"

namespace eoc {

// A dense table must be readable this far past its last value.
inline constexpr Index kRowPadding = 8;

// The columns that add_cells needs in a row of scores. Those past the classes get junk.
EOC_INLINE constexpr Index padded_width(Index classes) {
  return classes <= 2 ? 2 : classes <= 4 ? 4 : round_up(classes, kRowPadding);
}

// Tuples x cells x `width` values, of which `classes` count. Each row of `tuples` starts with the
// tuple's `order` members.
struct DenseRun {
  const double* values;
  MatrixView<const std::int32_t> tuples;
  int order;
  Index classes;
  Index width;
};

struct VoteKernels {
  void (*transpose)(VoteView votes, ClassCode* columns, Index column_stride);
  // Labels rows on which at least needed[c] members vote for class c. Lists the rest in `open`,
  // which may include a few such rows, and returns their number.
  Index (*label_agreed)(VoteView votes, const Index* needed, ClassCode* labels, Index* open);
  // Adds to each row's scores the values of the cells that its votes choose.
  void (*add_cells)(DenseRun table, const ClassCode* const* rows, MatrixView<double> scores);
  // Writes those values instead, tuple after tuple. Rows of `out` are `stride` apart.
  void (*copy_cells)(DenseRun table, VoteView votes, double* out, Index stride);
  // Adds each row of `values` to the cells, members x votes x columns, that its votes choose.
  // Columns past the number of votes may be skipped. Rows of votes are `stride` apart.
  void (*add_to_cells)(const ClassCode* votes, Index stride, MatrixView<const double> values,
                       CubeView<double> cells);
};

}  // namespace eoc
