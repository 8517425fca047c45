// Queries stand side by side in tiles, so that each lane works on one and none affects another.
#pragma once

#include "kernels/dispatch.hpp"

namespace eoc::densities {

inline constexpr Index kTileQueries = 32;
inline constexpr Index kFactorBlock = 4;
inline constexpr Index kScatterAlignment = 8;

// `columns` and `mean` are padded to a multiple of kFactorBlock. `factor` holds blocks of that many
// rows, each column by column.
//   Triangular: a Cholesky factor, with its diagonal inverted and all else negated. Each block ends
//     with its square on the diagonal. The distance of u is |factor^-1 u|^2.
//   Low rank: `rank` full rows. The distance of u is (|u|^2 - |factor u|^2) / ridge.
struct PackedGaussian {
  const Index* columns;
  const double* mean;
  const double* factor;
  Index size;
  bool triangular;
  Index rank;
  double ridge;
};

struct GaussianKernels {
  // Writes a distance for each of a tile's first `count` queries. `tile` is columns x kTileQueries,
  // and `scratch` has that width and the Gaussian's padded size.
  void (*distances)(const PackedGaussian& gaussian, const double* tile, Index count,
                    double* scratch, double* distances);
  // Both read logarithms of scores, classes x kTileQueries, under the tie rule of scores.hpp.
  void (*normalize)(double* scores, Index n_classes, Index count);
  void (*winners)(const double* scores, Index n_classes, Index count, ClassCode* winners);
  // Adds rows^T rows to at least the lower triangle of `scatter`. Both have rows.cols columns, a
  // multiple of kScatterAlignment.
  void (*add_scatter)(MatrixView<const double> rows, double* scatter);
};

}  // namespace eoc::densities
