#pragma once

#include "kernels/dispatch.hpp"

namespace eoc {

template <class Real>
struct ProbabilityKernels {
  // The first row that is not a distribution, or rows.rows if all are.
  Index (*first_improper)(MatrixView<const Real> rows, double tolerance);
  void (*most_probable)(MatrixView<const Real> rows, ClassCode* classes);
};

}  // namespace eoc
