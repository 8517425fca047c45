#pragma once

#include "kernels/dispatch.hpp"

namespace eoc {

// The columns that add_cells needs in a row of scores. Those past the classes get junk.
EOC_INLINE constexpr Index padded_width(Index classes) {
  return classes <= 2 ? 2 : classes <= 4 ? 4 : round_up(classes, 8);
}

// `cells` is tuples x cells, and points to each cell's values in the padded width. Each row of
// `tuples` starts with the tuple's `order` members.
struct DenseRun {
  const double* const* cells;
  MatrixView<const std::int32_t> tuples;
  int order;
  Index classes;
};

struct VoteKernels {
  void (*transpose)(VoteView votes, ClassCode* columns, Index column_stride);
  // Labels rows on which at least needed[c] members vote for class c. Lists the rest in `open`,
  // which may include a few such rows, and returns their number.
  Index (*label_agreed)(VoteView votes, const Index* needed, ClassCode* labels, Index* open);
  // Adds to each row's scores the values of the cells that its votes choose.
  void (*add_cells)(DenseRun run, const ClassCode* const* rows, MatrixView<double> scores);
  // Writes those values instead, tuple after tuple. Rows of `out` are `stride` apart.
  void (*copy_cells)(DenseRun run, VoteView votes, double* out, Index stride);
  // Adds to each row's scores the coefficients, members x votes x columns, that its votes choose.
  void (*add_coefficients)(CubeView<const double> coefficients, const ClassCode* const* rows,
                           MatrixView<double> scores);
  // Adds each row of `values` to the cells, members x votes x columns, that its votes choose.
  // Columns past the number of votes may be skipped. Rows of votes are `stride` apart.
  void (*add_to_cells)(const ClassCode* votes, Index stride, MatrixView<const double> values,
                       CubeView<double> cells);
};

}  // namespace eoc
