#pragma once

#include "eoc/fusion/fixed_rules.hpp"
#include "kernels/dispatch.hpp"

namespace eoc {

// One step of a sorting network.
struct Comparison {
  std::uint32_t low;
  std::uint32_t high;
};

// The working memory that the median needs for each member.
inline constexpr Index kTileBytes = 64;

// Both write samples x classes scores: logarithms for the product.
template <class Real>
struct FixedRuleKernels {
  void (*reduce)(fusion::FixedRule rule, CubeView<const Real> cube, const double* weights,
                 double* scores);
  void (*median)(CubeView<const Real> cube, const Comparison* network, Index n_comparisons,
                 Real* tile, double* scores);
};

}  // namespace eoc
