// Picking out the scores of a scan that may belong to a neighbour. A table's rows are blocks of
// training rows, which here may be as small as one.
#pragma once

#include "kernels/scan.hpp"

namespace eoc {

struct SieveKernels {
  // Folds block b's maxima into row b % leaders.rows of `leaders`.
  void (*fold)(ScoreTable maxima, Index first_block, ScoreTable leaders);
  // Each query's best block.
  void (*best_blocks)(ScoreTable maxima, Index first_block, TileHit* hits);
  // For each query, a score that at least k of the leaders reach.
  void (*kth_leader)(ScoreTable leaders, Index n_queries, Index k, std::int32_t* scores);
  // Replaces each score by the lowest that a row within `margins` of distance beyond it can have,
  // over the words of which the query has `leading_norms`.
  void (*loosen)(const double* squared_norms, const double* leading_norms, const double* margins,
                 std::int32_t* scores);
  // Lists the maxima that reach their query's cutoff, and returns how many.
  Index (*collect)(ScoreTable maxima, Index first_block, const std::int32_t* cutoffs,
                   TileHit* hits);
  // A score between the k-th highest and the next, inclusive. Needs n > k, and room for padding.
  std::int32_t (*split)(std::int32_t* scores, Index n, Index k);
};

}  // namespace eoc
