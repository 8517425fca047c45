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
};

}  // namespace eoc
