// Products in double precision whose terms are added in one order, unfused, on every target.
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

template <class Real>
struct LinearKernels {
  // sums += left x right. Both matrices have 2, 4 or a multiple of 8 columns.
  void (*add_product)(Factor<Real> left, MatrixView<const double> right, MatrixView<double> sums);
  // Adds weight x row to the row of `sums` that its label names; null weights are 1. Returns the
  // weighted sum of the rows' squared lengths.
  double (*add_by_class)(MatrixView<const Real> rows, const ClassCode* labels,
                         const double* weights, double* sums);
};

}  // namespace eoc
