// The fitted Gaussians of a QDC pool. All work is on standardised features.
#pragma once

#include "densities/gaussian.hpp"
#include "densities/pool_layout.hpp"

namespace eoc::densities {

struct QdcModel {
  QdcModel(const TrainingSet& training, const std::vector<Subspace>& subspaces, double ridge);

  // Writes the row's value in column j to out[j * stride].
  void standardize(const FeatureView& rows, Index row, double* out, Index stride = 1) const;
  const Gaussian& gaussian(Index member, Index c) const {
    return gaussians[member * layout.n_classes + c];
  }

  struct Member {
    // Those that are not constant, padded as PackedGaussian says.
    std::vector<Index> columns;
    Index size = 0;
  };

  FeatureView training_rows;
  PoolLayout layout;
  double ridge;
  std::vector<double> centers;
  // Zero for a constant column.
  std::vector<double> inverse_scales;
  std::vector<Member> members;
  std::vector<Gaussian> gaussians;
};

}  // namespace eoc::densities
