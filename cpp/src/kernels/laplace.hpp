#pragma once

#include "eoc/laplace.hpp"
#include "kernels/dispatch.hpp"

namespace eoc {

// Queries that share one pass over the stored rows.
inline constexpr Index kLaplaceTileRows = 4;

struct LaplaceKernels {
  // Fills kLaplaceTileRows padded rows of `out` from up to that many queries.
  void (*tile)(const LaplaceKernel& kernel, MatrixView<const float> queries, float* out);
  // The first `out.rows` rows of such a tile, times the transpose of the padded coefficients.
  void (*multiply)(const float* tile, MatrixView<const float> coefficients, MatrixView<double> out);
  // Adds one query's terms to `sums`, which has kLaplacePanelRows lanes for each feature.
  void (*add_feature_terms)(const LaplaceKernel& kernel, const float* query, const float* factors,
                            float* sums);
};

}  // namespace eoc
