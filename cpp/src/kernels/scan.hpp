// Brute force on quantised rows. A row's score for a query is q.x - |x|^2 / 2, rounded down, so
// the nearest row has the highest score.
#pragma once

#include "kernels/dispatch.hpp"

namespace eoc {

// Rows and queries are packed alike: [block][word][lane], with kBlockRows lanes.
inline constexpr Index kBlockRows = 16;
// Queries are scanned this many at a time.
inline constexpr Index kTileQueries = 32;
// The score of padding, and of rows that the query may not use.
inline constexpr std::int32_t kNoScore = INT32_MIN;

// Coarse and medium are bytes, and fine is shorts.
enum class Precision { coarse, medium, fine };

// What an integer dot product can hold, in quantised units.
struct ScanFormat {
  Precision precision;
  int per_word;
  int largest_value;
  // Added to each of a query's values.
  int query_offset;
  // The scores of longer rows or queries would overflow.
  int row_radius;
  int query_radius;
};

struct Quantization {
  const double* const* columns;
  const double* centers;
  Index n_features;
  double scale;
  int offset;
  Index n_leading_words;
};

// Per row, in quantised units.
struct QuantizedRows {
  std::int32_t* words;
  double* squared_norms;
  double* squared_errors;
  double* sums;
  // The same, over the leading words alone.
  double* leading_norms;
  double* leading_sums;
};

struct PackedRows {
  const std::int32_t* words;
  const std::int32_t* biases;
  const std::int32_t* groups;  // null when no row is left out
  Index n_words;
  // How many of each row's words a scan reads. The biases must be those of these words.
  Index n_scanned;
};

struct PackedQueries {
  const std::int32_t* words;
  const std::int32_t* groups;
  Index count;
};

struct BlockHit {
  std::int32_t block;
  std::int32_t score;
};

// A block that may hold a neighbour of one of a tile's queries.
struct TileHit {
  BlockHit hit;
  std::int32_t query;
};

struct ScoredRows {
  std::int32_t* positions;
  std::int32_t* scores;
};

// Tables of scores have kTileQueries columns.
using ScoreTable = MatrixView<std::int32_t>;

struct ScanKernels {
  struct Width : ScanFormat {
    // Multiply-adds per cycle, roughly.
    int throughput;
    // A bias in the form that the kernels read.
    std::int32_t (*encode_bias)(std::int32_t bias);
    // `count` is a multiple of kBlockRows.
    void (*quantize)(Quantization how, Index count, QuantizedRows out);
    // Each query's best score in each block, from `first_block` on.
    void (*scan)(PackedRows rows, Index first_block, PackedQueries tile, ScoreTable maxima);
    // The same with a score for each of the blocks' rows.
    void (*scan_each_row)(PackedRows rows, Index first_block, PackedQueries tile,
                          ScoreTable scores);
    // The rows of these blocks that reach `cutoff` for one query of `queries`. Returns how many.
    Index (*rescan)(PackedRows rows, const BlockHit* blocks, Index n_blocks, PackedQueries queries,
                    Index query, std::int32_t cutoff, ScoredRows out);
    // Sets each hit's score to its block's best over all words.
    void (*rescore)(PackedRows rows, PackedQueries tile, TileHit* hits, Index n_hits);
  };

  const Width* bytes;  // null without byte dot products
  const Width* shorts;
};

}  // namespace eoc
