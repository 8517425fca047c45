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
  // Up to kResidualColumns members with every member from `first_member` on, in one pass over the
  // probabilities. A product does not depend on which others are asked for with it.
  std::vector<std::vector<double>> columns(std::span<const Index> members,
                                           Index first_member) const;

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
