// Products for linear rules. Those in double precision round alike on every target.
#pragma once

#include "kernels/dispatch.hpp"

namespace eoc {

// The left side of a product, which may be read transposed.
template <class Real>
struct Factor {
  const Real* data;
  Index row_stride;
  Index depth_stride;
};

inline constexpr Index kRoughRows = 12;
inline constexpr Index kRoughColumns = 16;

template <class Real>
struct LinearKernels {
  // sums += left x right, in at least the first `columns`. Both matrices have the padded width.
  void (*add_product)(Factor<Real> left, MatrixView<const double> right, MatrixView<double> sums,
                      Index columns);
  // Adds weight x row to the row of `sums` that its label names; null weights are 1. Returns the
  // weighted sum of the rows' squared lengths.
  double (*add_by_class)(MatrixView<const Real> rows, const ClassCode* labels,
                         const double* weights, double* sums);
  // Copies values in single precision, and returns the sum of their squares.
  double (*narrow)(const Real* values, Index n, float* copy);
  // sums += left x panel. The panel has kRoughColumns, and `left` a multiple of kRoughRows.
  void (*add_rough_product)(MatrixView<const float> left, const float* panel, float* sums,
                            Index stride);
};

}  // namespace eoc
