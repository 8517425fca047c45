// Products for linear rules. They round alike on every target.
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
  // sums += left x right, in at least the first `columns`. Both matrices have the padded width.
  void (*add_product)(Factor<Real> left, MatrixView<const double> right, MatrixView<double> sums,
                      Index columns);
  // Adds weight x row to the row of `sums` that its label names; null weights are 1. Returns the
  // weighted sum of the rows' squared lengths.
  double (*add_by_class)(MatrixView<const Real> rows, const ClassCode* labels,
                         const double* weights, double* sums);
};

}  // namespace eoc
