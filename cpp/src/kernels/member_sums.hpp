// Sums of members' rows, reduced to losses. Every target adds in the same order, in float64.
#pragma once

#include "kernels/dispatch.hpp"

namespace eoc {

// Columns are taken this many at a time.
inline constexpr Index kSumTile = 128;

// Stands for base + the rows of the added members - those of the removed ones.
template <class Real>
struct RowSum {
  MatrixView<const Real> rows;
  // Null for zeros.
  const double* base;
  const Index* added;
  Index n_added;
  const Index* removed;
  Index n_removed;
};

template <class Real>
struct MemberSumKernels {
  // The columns from `first`, which starts a tile, to `end`, or at most to the end of its tile.
  void (*write)(const RowSum<Real>& sum, Index first, Index end, double* out);
  // The total of weight x log(max(sum, floor)), for a floor of at least 1e-18. Weights may be null.
  // `quick` is the same sum; where subtracting has left it too small to trust, `sum` is used.
  // `first` and `end` count tiles.
  double (*log_total)(const RowSum<Real>& quick, const RowSum<Real>& sum, Index first, Index end,
                      double floor, const double* weights);
};

}  // namespace eoc
