// Weighted means of the dot products of members' residuals: probabilities less the one-hot truth.
#pragma once

#include <vector>

#include "eoc/diversity/labelled.hpp"
#include "kernels/residuals.hpp"

namespace eoc {

template <class Real>
class ResidualProducts {
 public:
  ResidualProducts(CubeView<const Real> cube, const Truth& truth);

  // Each member with itself.
  std::vector<double> squares() const;
  // Up to kResidualColumns members with each of the others, in one pass over the probabilities. A
  // column has an entry for every member, zero if not asked for. A product does not depend on which
  // others are asked for with it.
  std::vector<std::vector<double>> columns(std::span<const Index> members,
                                           std::span<const Index> others) const;
  // Whether a product has the same bits in either member's column.
  bool is_symmetric() const { return weights_.empty(); }

 private:
  Residuals<Real> block(Index begin, Index end) const;
  // Runs add(begin, end, sums) on fixed ranges of whole blocks, and averages the ranges' sums.
  template <class Add>
  std::vector<double> average(Index n_sums, Index block_size, Add add) const;

  CubeView<const Real> cube_;
  const ClassCode* y_;
  double total_;
  std::vector<Real> weights_;
};

}  // namespace eoc
