// Training rows stand side by side in panels, so that a single query fills the lanes.
#pragma once

#include "kernels/dispatch.hpp"

namespace eoc::densities {

inline constexpr Index kPanelRows = 64;

// Consecutive panels, each n_columns x kPanelRows.
template <class Real>
struct Panels {
  const Real* values;
  Index n_panels;
  Index n_columns;
};

// Rows in consecutive runs, of which run i ends at ends[i]. Both arrays may be read for
// kPanelRows past the last run.
template <class Real>
struct WindowRows {
  const Real* distances;
  const Real* weights;
  const Index* ends;
  Index n_runs;
};

template <class Real>
struct ParzenKernels {
  // Squared distances over `columns`, which are the columns of `queries`. `out` is queries x rows.
  void (*distances)(Panels<Real> panels, const Index* columns, MatrixView<const Real> queries,
                    MatrixView<Real> out);
  // The same as |q|^2 - 2 q.x + |x|^2, which takes half the work and loses more digits.
  // `scratch` has room for kPanelRows values of each column.
  void (*expanded_distances)(Panels<Real> panels, const Index* columns,
                             MatrixView<const Real> queries, const Real* squared_lengths,
                             Real* scratch, MatrixView<Real> out);
  // `count` is a multiple of kPanelRows.
  Real (*smallest)(const Real* values, Index count);
  // Adds to sums[i] the total of weight * exp(rate * (nearest - distance)) over run i. No distance
  // is below `nearest`, and an infinite one adds nothing.
  void (*add_windows)(const WindowRows<Real>& rows, Real nearest, Real rate, double* sums);
};

}  // namespace eoc::densities
