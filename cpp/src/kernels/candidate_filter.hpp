// Picking out the scores of a scan that may belong to a neighbour. A table's rows are blocks of
// training rows, which here may be as small as one.
#pragma once

#include "kernels/scan.hpp"

namespace eoc {

struct CandidateFilterKernels {
  // Folds block b's maxima into row b % stripes.rows of `stripes`.
  void (*fold)(ScoreTable maxima, Index first_block, ScoreTable stripes);
  // Each query's best block.
  void (*best_blocks)(ScoreTable maxima, Index first_block, TileHit* hits);
  // For each query, a score that at least k of the stripes reach.
  void (*kth_stripe)(ScoreTable stripes, Index n_queries, Index k, std::int32_t* scores);
  // Turns each query's k-th best score into a cutoff, below which a row cannot be a neighbour. The
  // score becomes a distance, the margin for rounding is added, and the sum becomes a score again.
  // The cutoff applies to the words over which `leading_norms` were summed.
  void (*to_cutoffs)(const double* squared_norms, const double* leading_norms,
                     const double* margins, std::int32_t* scores);
  // Lists the maxima that reach their query's cutoff, and returns how many.
  Index (*collect)(ScoreTable maxima, Index first_block, const std::int32_t* cutoffs,
                   TileHit* hits);
  // A score between the k-th highest and the next, inclusive. Needs n > k, and room for padding.
  std::int32_t (*split)(std::int32_t* scores, Index n, Index k);
};

}  // namespace eoc
