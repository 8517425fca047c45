// The training rows of a Parzen pool, packed for its kernels in two precisions.
#pragma once

#include <algorithm>
#include <tuple>

#include "densities/pool_layout.hpp"
#include "eoc/buffer.hpp"
#include "kernels/parzen.hpp"

namespace eoc::densities {

// Rows are scanned in chunks whose distances stay in the cache.
inline constexpr Index kChunkRows = 8 * kPanelRows;

template <class Real>
struct PackedRows {
  Buffer<Real> panels;
  // As fractions of the largest.
  Buffer<Real> weights;
};

struct ParzenModel {
  ParzenModel(const TrainingSet& training, const std::vector<Subspace>& subspaces);

  template <class Real>
  const PackedRows<Real>& rows() const {
    return std::get<PackedRows<Real>>(packed);
  }

  // float32 keeps its digits for the offset from the column's centre.
  template <class Real>
  Real coordinate(double value, Index column) const {
    if constexpr (std::is_same_v<Real, double>) return value;
    return static_cast<Real>(std::clamp(value - centers[column], -1e17, 1e17));
  }

  // The classes that a chunk holds, from `first_class` on, and where each ends in it.
  struct Chunk {
    Index first_class;
    std::vector<Index> ends;
  };

  PoolLayout layout;
  std::vector<double> centers;
  std::vector<Chunk> chunks;
  std::tuple<PackedRows<float>, PackedRows<double>> packed;
  bool weights_fit_float;
};

}  // namespace eoc::densities
