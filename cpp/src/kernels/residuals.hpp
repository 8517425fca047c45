// Dot products of members' residuals (probabilities less the one-hot truth), read in place.
// A lane holds one product and arithmetic is unfused, so every target gives the same bits.
#pragma once

#include "kernels/dispatch.hpp"

namespace eoc {

inline constexpr Index kResidualColumns = 32;

template <class Real>
struct Residuals {
  CubeView<const Real> cube;
  const ClassCode* y;
  // Null if each is 1.
  const Real* weights;
};

struct MemberList {
  const Index* members;
  Index size;
};

// Room for (samples in a block) x (classes + 1) rows.
template <class Real>
struct ResidualScratch {
  Real* packed;  // kResidualColumns for each row
  Index* offsets;
};

// Each call sums its few samples in Real, and adds the result to doubles.
template <class Real>
struct ResidualKernels {
  // Adds the square of each of a sample's members x classes entries. `class_of` is each one's
  // class; it and `squares` are padded to a multiple of 16. The probabilities go on for
  // `n_readable` entries from the block's start.
  void (*add_squares)(Residuals<Real> block, const Real* class_of, Index n_readable,
                      double* squares);
  // Adds to out[i][j] the product of the members rows[i] and columns[j].
  void (*add_products)(Residuals<Real> block, MemberList rows, MemberList columns,
                       ResidualScratch<Real> scratch, double* out);
};

}  // namespace eoc
