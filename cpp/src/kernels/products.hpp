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
struct ProductKernels {
  // sums += left x right. Both matrices have 2, 4 or a multiple of 8 columns.
  void (*add_product)(Factor<Real> left, MatrixView<const double> right, MatrixView<double> sums);
  // sums += weight x row. Returns the row's squared length.
  double (*add_row)(const Real* row, Index length, double weight, double* sums);
};

}  // namespace eoc
