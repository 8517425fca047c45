// Sums of a symmetric table's terms over the pairs within each of many subsets.
#pragma once

#include "kernels/dispatch.hpp"

namespace eoc {

inline constexpr Index kPairSumRows = 32;

struct PairSumKernels {
  // `rows` is the table's kPairSumRows rows from `first` on, or the last few, with a zero diagonal
  // and zeros after the last member. Adds to each subset's sum the terms that lie in these rows and
  // below the diagonal. The subsets are bits, one for each member.
  void (*add_pairs)(MatrixView<const std::int64_t> rows, Index first,
                    MatrixView<const std::uint64_t> subsets, std::int64_t* sums);
};

}  // namespace eoc
