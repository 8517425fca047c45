// The first stage of a scan: which blocks of rows may hold each query's neighbours.
//
// Quantising moves the query by e and a row by at most E, so by the triangle inequality it moves
// their distance by at most e + E. If k rows are within quantised distance r, no row beyond
// r + 2 (e + E) can be among the k nearest. That 2 (e + E) is the query's margin.
//
// The blocks are dealt in turn into stripes, and each stripe keeps its best score. If k stripes
// reach a score then k rows do, which gives r without sorting.
//
// Where some features vary much more than the rest, the scan may read those alone. Their part of
// a distance is a lower bound on it, and r comes from scoring the most promising block in full.
//
// Where most blocks would have to be reopened, the scan keeps every row's score instead.
#pragma once

#include "kernels/candidate_filter.hpp"
#include "neighbors/quantized_rows.hpp"

namespace eoc::neighbors {

class BlockSearch {
 public:
  // Does the search. Its results live in `scratch`.
  BlockSearch(const QuantizedSubspace& packed, Index k, const QueryBatch& batch, Scratch& scratch);

  struct Hits {
    std::span<const BlockHit> blocks;
    // Whether each block is a single row, whose score is then known.
    bool are_rows;
  };

  // Valid until the next call. Empty for a query that is too long to quantise.
  Hits hits_of(Index query);
  // Rows that score lower cannot be neighbours.
  std::int32_t cutoff(Index query) const { return scratch_.cutoffs[query]; }
  double squared_norm(Index query) const { return scratch_.squared_norms[query]; }
  double margin(Index query) const { return scratch_.margins[query]; }

  PackedRows rows() const { return rows_; }
  PackedQueries queries() const { return queries_; }
  Index n_hits() const { return n_hits_; }

 private:
  void quantize_queries(const QueryBatch& batch);
  void scan_chunks();
  void scan_tile(Index first_query, Index first_block, ScoreTable maxima, bool update);
  void update_cutoffs(Index first_query, const double* norms, std::int32_t* cutoffs) const;
  ScoreTable stripes_of(Index first_query) const;

  const QuantizedSubspace& packed_;
  const CandidateFilterKernels& kernel_ = kernels<CandidateFilterKernels>();
  Scratch& scratch_;
  Index k_;
  Index padded_;
  Index hits_per_block_;
  Index n_stripes_;
  // A query with more hits than this has all its blocks reopened.
  Index capacity_;
  PackedRows rows_;
  PackedQueries queries_;
  Index n_hits_ = 0;
};

}  // namespace eoc::neighbors
