// The Laplace kernel exp(-distance) between rows that mix numbers and categories.
//
// The distance is a weighted sum over the features. A number adds its absolute or squared
// difference, and a category adds 1 where the codes differ, so no one-hot columns are needed.
// Differences are taken directly, not through a matrix product: a row is then at distance exactly
// 0 from its copy, and a result depends on neither the batch, the threads nor the instruction set.
#pragma once

#include "eoc/views.hpp"

namespace eoc {

// Stored rows are packed in panels of this many: [panel][feature][row], padded with zeros.
inline constexpr Index kLaplacePanelRows = 16;

struct LaplaceKernel {
  const float* panels;
  Index n_rows;
  const float* weights;
  Index n_features;
  // The numbers come first, and the categories after them.
  Index n_numbers;
  // Whether differences are squared and the distance is the root of their sum.
  bool euclidean;

  EOC_INLINE Index padded_rows() const { return round_up(n_rows, kLaplacePanelRows); }
};

// out(q, r) is the kernel between query q and stored row r.
void laplace_matrix(const LaplaceKernel& kernel, MatrixView<const float> queries,
                    MatrixView<float> out);

// That matrix times the transpose of `coefficients`, without storing it. The coefficients have a
// column for each stored row, padding included.
void laplace_sums(const LaplaceKernel& kernel, MatrixView<const float> queries,
                  MatrixView<const float> coefficients, MatrixView<double> out);

// For each feature, the sum over (q, r) of factors(q, r) times its unweighted part of the distance.
void laplace_feature_sums(const LaplaceKernel& kernel, MatrixView<const float> queries,
                          MatrixView<const float> factors, double* out);

}  // namespace eoc
