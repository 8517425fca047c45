// Sums over the samples for all pairs of members, in blocks that fit the cache.
#pragma once

#include <functional>

#include "kernels/failures.hpp"

namespace eoc {

// Adds to `out`, which is rows x cols, what these words of samples give each pair.
using AddPairSums = std::function<void(IndexRange words, IndexRange rows, IndexRange cols,
                                       MatrixView<std::int64_t> out)>;
using VisitPairSums =
    std::function<void(Index first_row, Index first_col, MatrixView<const std::int64_t> sums)>;

// Covers the pairs below the diagonal, in blocks of `height` rows, at most kPairBlockRows. Blocks
// of different rows may be visited at once; those of the same rows come in order.
void for_each_pair_block(Index n_members, Index n_words, Index height, const AddPairSums& add,
                         const VisitPairSums& visit);

}  // namespace eoc
