// Arithmetic for rescaling and projecting features. Unlike BLAS, it gives the same bits whatever
// the threads, the batch of rows or the instruction set, so a seed fixes what is learnt with it.
#pragma once

#include "eoc/views.hpp"

namespace eoc {

// out = left x right, each entry summed in ascending order. `left` holds float32, with any strides.
void multiply(StridedView left, MatrixView<const float> right, MatrixView<float> out);

// The inverse of a positive definite matrix's upper Cholesky factor: rows with that covariance,
// multiplied by it, have the identity as theirs.
void whitening(MatrixView<const double> covariance, MatrixView<double> out);

// Maps feature f piecewise linearly from knots(f, :), which ascend, to values(f, :), and holds it
// constant beyond them.
void interpolate(FeatureView rows, MatrixView<const double> knots, MatrixView<const double> values,
                 MatrixView<float> out);

}  // namespace eoc
