#include "kernels/scan.hpp"

#include "kernels/simd_dot.hpp"

namespace eoc {
namespace {

constexpr int kWordLanes = kLanes<std::int32_t>;
constexpr int kRealLanes = kLanes<double>;
constexpr int kTileVectors = kTileQueries / kWordLanes;

EOC_INLINE Index packed_offset(Index row, Index n_words) {
  return (row & -kBlockRows) * n_words + (row & (kBlockRows - 1));
}

template <class Dot>
void quantize(Quantization how, Index count, QuantizedRows out) {
  constexpr int per_word = Dot::kFormat.per_word, bits = 32 / per_word;
  constexpr double limit = Dot::kFormat.largest_value;
  // Adding this rounds to a whole number, which the sum holds in its low bits.
  const double shift = 0x1.8p52 + how.offset;
  const Index n_words = ceil_div(how.n_features, per_word);
  // Two vectors of rows at a time, since the sums of one would wait for each other.
  for (Index first = 0; first < count; first += 2 * kRealLanes) {
    Vec<double> norms[2] = {}, errors[2] = {}, sums[2] = {};
    std::int32_t* packed = out.words + packed_offset(first, n_words);
    for (Index w = 0; w < n_words; ++w, packed += kBlockRows) {
#pragma GCC unroll 2
      for (int v = 0; v < 2; ++v) {
        const Index row = first + v * kRealLanes;
        Vec<std::uint64_t> word{};
#pragma GCC unroll 4
        for (int part = 0; part < per_word; ++part) {
          const Index f = w * per_word + part;
          if (f >= how.n_features) break;
          const Vec<double> value = (load(how.columns[f] + row) - how.centers[f]) * how.scale;
          const Vec<double> shifted = min(max(value, splat(-limit)), splat(limit)) + shift;
          const Vec<double> rounded = shifted - shift;
          word |= (Vec<std::uint64_t>(shifted) & ((1u << bits) - 1)) << (part * bits);
          norms[v] = multiply_add(rounded, rounded, norms[v]);
          errors[v] = multiply_add(value - rounded, value - rounded, errors[v]);
          sums[v] += rounded;
        }
        if (w + 1 == how.n_leading_words) {
          store(out.leading_norms + row, norms[v]);
          store(out.leading_sums + row, sums[v]);
        }
        store(packed + v * kRealLanes,
              __builtin_convertvector(word, Vec<std::uint32_t, kRealLanes>));
      }
    }
    for (int v = 0; v < 2; ++v) {
      store(out.squared_norms + first + v * kRealLanes, norms[v]);
      store(out.squared_errors + first + v * kRealLanes, errors[v]);
      store(out.sums + first + v * kRealLanes, sums[v]);
    }
  }
}

// One value for each of two vectors of queries.
struct Pair {
  Words first, second;
};

// The scores of `height` rows for one or two vectors of queries. Arrays and loops would be plainer,
// but GCC then copies the sums between registers on every step.
template <class Dot, int vectors, int height>
struct ScoreTile {
  ScoreTile<Dot, vectors, height / 2> upper, lower;

  EOC_INLINE explicit ScoreTile(const std::int32_t* biases)
      : upper(biases), lower(biases + height / 2) {}
  EOC_INLINE void add(Pair queries, const std::int32_t* words) {
    upper.add(queries, words);
    lower.add(queries, words + height / 2);
  }
  EOC_INLINE void leave_out(Pair own, const std::int32_t* groups) {
    upper.leave_out(own, groups);
    lower.leave_out(own, groups + height / 2);
  }
  EOC_INLINE Words best(Words Pair::* vector) const {
    return opaque(max(upper.best(vector), lower.best(vector)));
  }
};

template <class Dot, int vectors>
struct ScoreTile<Dot, vectors, 1> {
  Pair sums;

  EOC_INLINE explicit ScoreTile(const std::int32_t* bias) : sums{splat(*bias), splat(*bias)} {}
  EOC_INLINE void add(Pair queries, const std::int32_t* word) {
    sums.first = Dot::add(sums.first, queries.first, splat(*word));
    if constexpr (vectors == 2) sums.second = Dot::add(sums.second, queries.second, splat(*word));
  }
  EOC_INLINE void leave_out(Pair own, const std::int32_t* group) {
    sums.first = own.first == *group ? splat(kNoScore) : sums.first;
    sums.second = own.second == *group ? splat(kNoScore) : sums.second;
  }
  EOC_INLINE Words best(Words Pair::* vector) const { return Dot::total(sums.*vector); }
};

// Holds one or two vectors of queries against `height` rows at a time, all in registers.
template <class Dot, int vectors, int height, bool leave_out>
[[gnu::noinline]] void scan_lanes(PackedRows rows, Index first_block, PackedQueries tile,
                                  Index first_query, ScoreTable maxima) {
  const Index second_query = first_query + (vectors - 1) * kWordLanes;
  const std::int32_t* first_words = tile.words + packed_offset(first_query, rows.n_words);
  const std::int32_t* second_words = tile.words + packed_offset(second_query, rows.n_words);
  const Index block_words = rows.n_words * kBlockRows;
  for (Index b = 0; b < maxima.rows; ++b) {
    Words first_best = splat(kNoScore), second_best = first_best;
#pragma GCC unroll 1
    for (Index lane = 0; lane < kBlockRows; lane += height) {
      const Index row = (first_block + b) * kBlockRows + lane;
      const std::int32_t* words = rows.words + (first_block + b) * block_words + lane;
      ScoreTile<Dot, vectors, height> scores(rows.biases + row);
      Index w = 0;
      do {
        scores.add({load(first_words + w), load(second_words + w)}, words + w);
      } while ((w += kBlockRows) < rows.n_scanned * kBlockRows);
      if constexpr (leave_out) {
        scores.leave_out({load(tile.groups + first_query), load(tile.groups + second_query)},
                         rows.groups + row);
      }
      first_best = max(first_best, scores.best(&Pair::first));
      second_best = max(second_best, scores.best(&Pair::second));
    }
    store(maxima.row(b) + first_query, Dot::score(first_best));
    if constexpr (vectors == 2) store(maxima.row(b) + second_query, Dot::score(second_best));
  }
}

template <class Dot, bool leave_out>
void scan_tile(PackedRows rows, Index first_block, PackedQueries tile, ScoreTable maxima) {
  constexpr int height = kVectorRegisters / 4;
  Index query = 0;
  for (; tile.count - query > kWordLanes; query += 2 * kWordLanes) {
    scan_lanes<Dot, 2, height, leave_out>(rows, first_block, tile, query, maxima);
  }
  if (query < tile.count) {
    scan_lanes<Dot, 1, 2 * height, leave_out>(rows, first_block, tile, query, maxima);
    query += kWordLanes;
  }
  for (; query < kTileQueries; query += kWordLanes) {
    for (Index b = 0; b < maxima.rows; ++b) store(maxima.row(b) + query, splat(kNoScore));
  }
}

template <class Dot>
void scan(PackedRows rows, Index first_block, PackedQueries tile, ScoreTable maxima) {
  if (rows.groups) return scan_tile<Dot, true>(rows, first_block, tile, maxima);
  scan_tile<Dot, false>(rows, first_block, tile, maxima);
}

// One query's scores for one vector of rows.
template <class Dot>
EOC_INLINE Words score_rows(PackedRows rows, Index first_row, PackedQueries queries, Index query) {
  const std::int32_t* own = queries.words + packed_offset(query, rows.n_words);
  const std::int32_t* words = rows.words + packed_offset(first_row, rows.n_words);
  const Index end = rows.n_words * kBlockRows;
  Words even = load(rows.biases + first_row), odd{};
  Index w = 0;
  for (; w + kBlockRows < end; w += 2 * kBlockRows) {
    even = Dot::add(even, splat(own[w]), load(words + w));
    odd = Dot::add(odd, splat(own[w + kBlockRows]), load(words + w + kBlockRows));
  }
  if (w < end) even = Dot::add(even, splat(own[w]), load(words + w));
  const Words scores = Dot::score(Dot::total(Dot::join(even, odd)));
  if (!rows.groups) return scores;
  return load(rows.groups + first_row) == queries.groups[query] ? splat(kNoScore) : scores;
}

template <class Dot>
Index rescan(PackedRows rows, const BlockHit* blocks, Index n_blocks, PackedQueries queries,
             Index query, std::int32_t cutoff, ScoredRows out) {
  Index n = 0;
  for (Index i = 0; i < n_blocks; ++i) {
    const Index first = blocks[i].block * kBlockRows;
    std::int32_t scores[kBlockRows];
    std::uint64_t reached = 0;
    for (Index lane = 0; lane < kBlockRows; lane += kWordLanes) {
      const Words sums = score_rows<Dot>(rows, first + lane, queries, query);
      store(scores + lane, sums);
      reached |= lane_bits(sums >= cutoff) << lane;
    }
    for (; reached; reached &= reached - 1) {
      const int lane = __builtin_ctzll(reached);
      out.positions[n] = static_cast<std::int32_t>(first + lane);
      out.scores[n++] = scores[lane];
    }
  }
  return n;
}

template <class Dot>
void rescore(PackedRows rows, PackedQueries tile, TileHit* hits, Index n_hits) {
  for (Index i = 0; i < n_hits; ++i) {
    const Index first = hits[i].hit.block * kBlockRows;
    Words best = score_rows<Dot>(rows, first, tile, hits[i].query);
    for (Index lane = kWordLanes; lane < kBlockRows; lane += kWordLanes) {
      best = max(best, score_rows<Dot>(rows, first + lane, tile, hits[i].query));
    }
    hits[i].hit.score = max_lane(best);
  }
}

void best_blocks(ScoreTable maxima, Index first_block, TileHit* hits) {
  Words best[kTileVectors], where[kTileVectors];
  Words block = splat(static_cast<std::int32_t>(first_block));
  for (int v = 0; v < kTileVectors; ++v) best[v] = splat(kNoScore), where[v] = block;
  for (Index b = 0; b < maxima.rows; ++b, block += 1) {
    for (int v = 0; v < kTileVectors; ++v) {
      const Words scores = load(maxima.row(b) + v * kWordLanes);
      where[v] = scores > best[v] ? block : where[v];
      best[v] = max(best[v], scores);
    }
  }
  std::int32_t blocks[kTileQueries];
  for (int v = 0; v < kTileVectors; ++v) store(blocks + v * kWordLanes, where[v]);
  for (std::int32_t q = 0; q < kTileQueries; ++q) hits[q] = {{blocks[q], 0}, q};
}

void fold(ScoreTable maxima, Index first_block, ScoreTable leaders) {
  for (Index b = 0; b < min(leaders.rows, maxima.rows); ++b) {
    std::int32_t* leader = leaders.row((first_block + b) % leaders.rows);
    Words best[kTileVectors];
    for (int v = 0; v < kTileVectors; ++v) best[v] = load(leader + v * kWordLanes);
    for (Index other = b; other < maxima.rows; other += leaders.rows) {
      for (int v = 0; v < kTileVectors; ++v) {
        best[v] = max(best[v], load(maxima.row(other) + v * kWordLanes));
      }
    }
    for (int v = 0; v < kTileVectors; ++v) store(leader + v * kWordLanes, best[v]);
  }
}

// Rounds up, and cannot overflow.
template <class V>
EOC_INLINE V midpoint(V low, V high) {
  return (low | high) - ((low ^ high) >> 1);
}

void kth_leader(ScoreTable leaders, Index k, std::int32_t* scores) {
  const auto wanted = static_cast<std::int32_t>(k);
  for (Index query = 0; query < kTileQueries; query += kWordLanes) {
    Words low = splat(kNoScore), high = low;
    for (Index g = 0; g < leaders.rows; ++g) high = max(high, load(leaders.row(g) + query));
    if (k == 1) low = high;
    if (k > 1 && k <= leaders.rows) {
      low = high;
      for (Index g = 0; g < k; ++g) low = min(low, load(leaders.row(g) + query));
    }
    // Bisection keeps `low` reached by at least k leaders; one or two more do no harm.
    while (k <= leaders.rows && lane_bits(low < high)) {
      const Words middle = midpoint(low, high);
      Words count{};
      for (Index g = 0; g < leaders.rows; ++g) count -= load(leaders.row(g) + query) >= middle;
      low = count >= wanted ? middle : low;
      high = count >= wanted ? high : max(middle, low + 1) - 1;
      high = (count >= wanted) & (count <= wanted + 1 + wanted / 16) ? low : high;
    }
    store(scores + query, low);
  }
}

void loosen(const double* squared_norms, const double* leading_norms, const double* margins,
            std::int32_t* scores) {
  for (Index q = 0; q < kTileQueries; ++q) {
    const double reach = __builtin_sqrt(max(squared_norms[q] - 2.0 * scores[q], 0.0)) + margins[q];
    const double lowest = (leading_norms[q] - reach * reach) / 2 - 1.5;
    // With fewer than k rows seen there is no bound.
    const double bounded = scores[q] == kNoScore ? kNoScore : min<double>(lowest, INT32_MAX);
    scores[q] = static_cast<std::int32_t>(max(bounded, kNoScore + 1.0));
  }
}

Index collect(ScoreTable maxima, Index first_block, const std::int32_t* cutoffs, TileHit* hits) {
  constexpr Index kRun = 512;
  Words limits[kTileVectors];
  for (int v = 0; v < kTileVectors; ++v) limits[v] = load(cutoffs + v * kWordLanes);
  Index n_hits = 0;
  for (Index begin = 0; begin < maxima.rows; begin += kRun) {
    // Each sweep takes one query from every block that has any left, which needs no branches.
    std::uint64_t open[kRun];
    Index n_open = 0;
    for (Index b = begin; b < min(begin + kRun, maxima.rows); ++b) {
      std::uint64_t queries = 0;
      for (int v = 0; v < kTileVectors; ++v) {
        queries |= lane_bits(load(maxima.row(b) + v * kWordLanes) >= limits[v]) << (v * kWordLanes);
      }
      open[n_open] = std::uint64_t(b) << 32 | queries;
      n_open += queries != 0;
    }
    while (n_open > 0) {
      Index still_open = 0;
      for (Index i = 0; i < n_open; ++i) {
        const std::uint64_t entry = open[i], rest = entry & (entry - 1);
        const Index b = entry >> 32;
        const int q = __builtin_ctzll(entry);
        hits[n_hits++] = {{static_cast<std::int32_t>(first_block + b), maxima(b, q)}, q};
        open[still_open] = rest;
        still_open += std::uint32_t(rest) != 0;
      }
      n_open = still_open;
    }
  }
  return n_hits;
}

std::int32_t split(std::int32_t* scores, Index n, Index k) {
  store(scores + n, splat(scores[0]));
  Words lows = load(scores), highs = lows;
  for (Index i = kWordLanes; i < n; i += kWordLanes) {
    lows = min(lows, load(scores + i));
    highs = max(highs, load(scores + i));
  }
  std::int32_t low = min_lane(lows), high = max_lane(highs);
  if (k == 1) return high;
  store(scores + n, splat(kNoScore));
  while (low < high) {
    const std::int32_t middle = midpoint(low, high);
    Index count = 0;
    for (Index i = 0; i < n; i += kWordLanes) {
      count += __builtin_popcountll(lane_bits(load(scores + i) >= middle));
    }
    if (count == k) return middle;
    low = count > k ? middle : low;
    high = count > k ? high : middle - 1;
  }
  return low;
}

template <class Dot>
constexpr ScanKernels::Width kWidth{Dot::kFormat, 2 * Dot::kFormat.per_word * kWordLanes,
                                    Dot::start,   quantize<Dot>,
                                    scan<Dot>,    rescan<Dot>,
                                    rescore<Dot>};

}  // namespace

template <>
const ScanKernels& compiled_kernels<ScanKernels, kTarget>() {
  static constexpr ScanKernels table{ByteDot::kFormat.per_word == 4 ? &kWidth<ByteDot> : nullptr,
                                     &kWidth<ShortDot>,
                                     fold,
                                     best_blocks,
                                     kth_leader,
                                     loosen,
                                     collect,
                                     split};
  return table;
}

}  // namespace eoc
