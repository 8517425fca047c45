#pragma once

#include "eoc/fusion/fixed_rules.hpp"
#include "kernels/dispatch.hpp"

namespace eoc {

// The working memory that the median needs for each member.
inline constexpr Index kTileBytes = 64;

// Scores must have space for this many more.
inline constexpr Index kSpareScores = 8;

// Both write samples x classes scores: logarithms for the product.
template <class Real>
struct FixedRuleKernels {
  // May read `readable` values from the start of the cube.
  void (*reduce)(fusion::FixedRule rule, CubeView<const Real> cube, Index readable,
                 const double* weights, double* scores);
  void (*median)(CubeView<const Real> cube, Real* tile, double* scores);
};

}  // namespace eoc
