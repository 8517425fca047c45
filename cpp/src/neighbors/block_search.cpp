#include "neighbors/block_search.hpp"

#include <algorithm>
#include <cmath>

#include "eoc/parallel.hpp"

namespace eoc::neighbors {
namespace {

// Covers float64 rounding, in the quantisation and in the exact distances themselves.
constexpr double kRoundingSlack = 1e-3;
// Rows are scanned in chunks that stay in the level 2 cache for the whole batch of queries.
constexpr Index kChunkBytes = 384 * 1024;
constexpr Index kMaxChunkBlocks = 384;
constexpr Index kMaxChunkRows = 2048;

// Compares, in cycles, filtering a tile's scores of all rows with reopening its queries' blocks.
bool keeps_every_score(const QuantizedSubspace& packed, Index k, Index n_queries) {
  const double reopened = std::min<double>(packed.n_blocks(), k == 1 ? 0.6 : 1.3 * k);
  return packed.scans_all_words() && n_queries > 4 &&
         16.0 * kBlockRows * packed.n_blocks() <
             std::min(n_queries, kTileQueries) * reopened * (16 + 3 * packed.n_words);
}

}  // namespace

BlockSearch::BlockSearch(const QuantizedSubspace& packed, Index k, const QueryBatch& batch,
                         Scratch& scratch)
    : packed_(packed),
      scratch_(scratch),
      k_(k),
      padded_(round_up(batch.count, kTileQueries)),
      hits_per_block_(keeps_every_score(packed, k, batch.count) ? kBlockRows : 1),
      n_stripes_(std::min(packed.n_blocks() * hits_per_block_, k == 1 ? 1 : 8 + 3 * k)),
      capacity_(1 + std::min(packed.n_blocks() * hits_per_block_, 16 * k + 200)),
      rows_{packed.words.data(), packed.biases.data(), nullptr, packed.n_words, packed.n_words},
      queries_{ensure_size(scratch.words, padded_ * packed.n_words), batch.groups, batch.count} {
  if (const RowGroups* groups = batch.row_groups) {
    rows_.groups = (packed.by_class ? groups->by_class : groups->interleaved).data();
  }
  std::fill_n(ensure_size(scratch.stripes, padded_ * n_stripes_), padded_ * n_stripes_, kNoScore);
  std::fill_n(ensure_size(scratch.hit_counts, padded_), padded_, 0);
  ensure_size(scratch.cutoffs, padded_);
  ensure_size(scratch.hits, padded_ * capacity_);
  quantize_queries(batch);
  scan_chunks();
}

void BlockSearch::quantize_queries(const QueryBatch& batch) {
  auto& columns = scratch_.packed_columns;
  columns.clear();
  for (const Index position : packed_.feature_order) columns.push_back(batch.columns[position]);
  double* margins = ensure_size(scratch_.margins, padded_);
  double* unused = ensure_size(scratch_.sums, padded_);
  packed_.quantize_queries(columns.data(), padded_,
                           {scratch_.words.data(), ensure_size(scratch_.squared_norms, padded_),
                            margins, unused, ensure_size(scratch_.leading_norms, padded_), unused});
  for (Index q = 0; q < padded_; ++q) {
    const double error = std::sqrt(margins[q]) + packed_.largest_error;
    margins[q] = 2 * error * (1 + kRoundingSlack) + kRoundingSlack;
  }
}

void BlockSearch::scan_chunks() {
  const Index n_blocks = packed_.n_blocks();
  const Index chunk =
      std::clamp<Index>(kChunkBytes / (4 * kBlockRows * packed_.n_words), 8,
                        hits_per_block_ > 1 ? kMaxChunkRows / kBlockRows : kMaxChunkBlocks);
  ensure_size(scratch_.tile_hits, std::min(chunk, n_blocks) * hits_per_block_ * kTileQueries);
  for (Index first = 0, next_update = 0; first < n_blocks; first += chunk) {
    const Index size = std::min(chunk, n_blocks - first);
    const Index height = size * hits_per_block_;
    const ScoreTable maxima{ensure_size(scratch_.maxima, height * kTileQueries), height,
                            kTileQueries};
    // Finding the k-th best stripe is slow, and later chunks change it little.
    const bool update = first >= next_update || first + size == n_blocks;
    if (update) next_update = k_ == 1 ? 0 : first * 3 / 2;
    if (!packed_.scans_all_words() && queries_.count > size / 8) {
      // The scan does not bring the other words into cache, and fetching them on demand is slow.
      for (Index b = first; b < first + size; ++b) {
        __builtin_prefetch(rows_.biases + b * kBlockRows, 0, 2);
        for (Index w = packed_.n_leading_words; w < packed_.n_words; ++w) {
          __builtin_prefetch(rows_.words + (b * packed_.n_words + w) * kBlockRows, 0, 2);
        }
      }
    }
    for (Index q = 0; q < queries_.count; q += kTileQueries) scan_tile(q, first, maxima, update);
    if (first > 0) poll_interrupt();
  }
}

void BlockSearch::scan_tile(Index first_query, Index first_block, ScoreTable maxima, bool update) {
  const PackedQueries tile{queries_.words + first_query * packed_.n_words,
                           rows_.groups ? queries_.groups + first_query : nullptr,
                           std::min(kTileQueries, queries_.count - first_query)};
  const ScoreTable stripes = stripes_of(first_query);
  std::int32_t* cutoffs = &scratch_.cutoffs[first_query];
  TileHit* found = scratch_.tile_hits.data();
  Index n_found;
  if (packed_.scans_all_words()) {
    const auto scan = hits_per_block_ > 1 ? packed_.width.scan_each_row : packed_.width.scan;
    scan(rows_, first_block, tile, maxima);
    kernel_.fold(maxima, first_block * hits_per_block_, stripes);
    if (update) update_cutoffs(first_query, scratch_.squared_norms.data(), cutoffs);
    n_found = kernel_.collect(maxima, first_block * hits_per_block_, cutoffs, found);
  } else {
    PackedRows leading = rows_;
    leading.biases = packed_.leading_biases.data();
    leading.n_scanned = packed_.n_leading_words;
    packed_.width.scan(leading, first_block, tile, maxima);
    kernel_.best_blocks(maxima, first_block, found);
    packed_.width.rescore(rows_, tile, found, tile.count);
    for (Index q = 0; q < tile.count; ++q)
      stripes(0, q) = std::max(stripes(0, q), found[q].hit.score);
    std::int32_t leading_cutoffs[kTileQueries] = {};
    update_cutoffs(first_query, scratch_.leading_norms.data(), leading_cutoffs);
    n_found = kernel_.collect(maxima, first_block, leading_cutoffs, found);
    packed_.width.rescore(rows_, tile, found, n_found);
    for (const auto [hit, q] : std::span(found, n_found))
      stripes(0, q) = std::max(stripes(0, q), hit.score);
    update_cutoffs(first_query, scratch_.squared_norms.data(), cutoffs);
  }
  n_hits_ += n_found;
  std::int32_t* counts = &scratch_.hit_counts[first_query];
  BlockHit* lists = &scratch_.hits[first_query * capacity_];
  for (const auto [hit, q] : std::span(found, n_found)) {
    lists[q * capacity_ + std::min<Index>(counts[q], capacity_ - 1)] = hit;
    counts[q] += hit.score >= cutoffs[q];
  }
}

ScoreTable BlockSearch::stripes_of(Index first_query) const {
  return {&scratch_.stripes[first_query * n_stripes_], n_stripes_, kTileQueries};
}

void BlockSearch::update_cutoffs(Index first, const double* norms, std::int32_t* cutoffs) const {
  kernel_.kth_stripe(stripes_of(first), std::min(kTileQueries, queries_.count - first), k_,
                     cutoffs);
  kernel_.to_cutoffs(&scratch_.squared_norms[first], norms + first, &scratch_.margins[first],
                     cutoffs);
  for (Index q = 0; q < kTileQueries; ++q) {
    if (first + q >= queries_.count || packed_.too_long(squared_norm(first + q))) {
      cutoffs[q] = INT32_MAX;
    }
  }
}

BlockSearch::Hits BlockSearch::hits_of(Index query) {
  const Index count = scratch_.hit_counts[query];
  if (count >= capacity_) {
    auto& every = scratch_.every_block;
    while (std::ssize(every) < packed_.n_blocks()) every.push_back({std::int32_t(every.size()), 0});
    return {std::span(every).first(packed_.n_blocks()), false};
  }
  // Hits of earlier chunks were listed under a lower cutoff.
  BlockHit* hits = &scratch_.hits[query * capacity_];
  Index kept = 0;
  for (Index i = 0; i < count; ++i) {
    hits[kept] = hits[i];
    kept += hits[i].score >= cutoff(query);
  }
  return {{hits, hits + kept}, hits_per_block_ > 1};
}

}  // namespace eoc::neighbors
