#include "kernels/scan.hpp"

#include "kernels/simd_dot.hpp"

namespace eoc {
namespace {

constexpr int kWordLanes = kLanes<std::int32_t>;
constexpr Index kPrefetchWords = 2048;
constexpr int kRealLanes = kLanes<double>;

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
  EOC_INLINE void write(std::int32_t* out) const {
    upper.write(out);
    lower.write(out + height / 2 * kTileQueries);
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
  EOC_INLINE void write(std::int32_t* out) const {
    store(out, Dot::score(opaque(best(&Pair::first))));
    if constexpr (vectors == 2) store(out + kWordLanes, Dot::score(opaque(best(&Pair::second))));
  }
};

// Holds one or two vectors of queries against `height` rows at a time, all in registers.
template <class Dot, int vectors, int height, bool leave_out, bool each_row>
[[gnu::noinline]] void scan_lanes(PackedRows rows, Index first_block, PackedQueries tile,
                                  Index first_query, ScoreTable out) {
  const Index second_query = first_query + (vectors - 1) * kWordLanes;
  const std::int32_t* first_words = tile.words + packed_offset(first_query, rows.n_words);
  const std::int32_t* second_words = tile.words + packed_offset(second_query, rows.n_words);
  const Index block_words = rows.n_words * kBlockRows;
  for (Index b = 0; b < out.rows / (each_row ? kBlockRows : 1); ++b) {
    // The first tile of a batch does not find the rows in the cache. A prefetch past their end is
    // harmless.
    const std::int32_t* ahead = rows.words + (first_block + b) * block_words + kPrefetchWords;
    Words first_best = splat(kNoScore), second_best = first_best;
#pragma GCC unroll 1
    for (Index lane = 0; lane < kBlockRows; lane += height) {
      const Index row = (first_block + b) * kBlockRows + lane;
      const std::int32_t* words = rows.words + (first_block + b) * block_words + lane;
      ScoreTile<Dot, vectors, height> scores(rows.biases + row);
      Index w = 0;
      do {
        __builtin_prefetch(ahead + w, 0, 2);
        scores.add({load(first_words + w), load(second_words + w)}, words + w);
      } while ((w += kBlockRows) < rows.n_scanned * kBlockRows);
      if constexpr (leave_out) {
        scores.leave_out({load(tile.groups + first_query), load(tile.groups + second_query)},
                         rows.groups + row);
      }
      if constexpr (each_row) {
        scores.write(&out(b * kBlockRows + lane, first_query));
      } else {
        first_best = max(first_best, scores.best(&Pair::first));
        second_best = max(second_best, scores.best(&Pair::second));
      }
    }
    if constexpr (!each_row) store(&out(b, first_query), Dot::score(first_best));
    if constexpr (!each_row && vectors == 2) store(&out(b, second_query), Dot::score(second_best));
  }
}

// One query's scores for one vector of rows.
template <class Dot>
EOC_INLINE Words score_rows(PackedRows rows, Index first_row, PackedQueries queries, Index query) {
  const std::int32_t* own = queries.words + packed_offset(query, rows.n_words);
  const std::int32_t* words = rows.words + packed_offset(first_row, rows.n_words);
  const Index end = rows.n_scanned * kBlockRows;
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
EOC_INLINE std::int32_t score_block(PackedRows rows, Index block, PackedQueries tile, Index query) {
  Words best = score_rows<Dot>(rows, block * kBlockRows, tile, query);
  for (Index lane = kWordLanes; lane < kBlockRows; lane += kWordLanes) {
    best = max(best, score_rows<Dot>(rows, block * kBlockRows + lane, tile, query));
  }
  return max_lane(best);
}

template <class Dot, bool leave_out, bool each_row>
void scan_tile(PackedRows rows, Index first_block, PackedQueries tile, ScoreTable out) {
  constexpr int height = kVectorRegisters / 4;
  Index query = 0;
  for (; tile.count - query > kWordLanes; query += 2 * kWordLanes) {
    scan_lanes<Dot, 2, height, leave_out, each_row>(rows, first_block, tile, query, out);
  }
  // A last few queries would leave most lanes idle, so there the lanes hold rows instead.
  const Index rest = tile.count - query;
  const bool few = !each_row && rest * (rows.n_scanned + 4) * 3 <= 2 * kWordLanes * rows.n_scanned;
  if (rest > 0 && !few) {
    scan_lanes<Dot, 1, 2 * height, leave_out, each_row>(rows, first_block, tile, query, out);
    query += kWordLanes;
  }
  for (Index r = 0; query < kTileQueries && r < out.rows; ++r) {
    for (Index q = query; q < kTileQueries; q += kWordLanes) store(&out(r, q), splat(kNoScore));
    for (Index q = query; q < tile.count; ++q)
      out(r, q) = score_block<Dot>(rows, first_block + r, tile, q);
  }
}

template <class Dot, bool each_row>
void scan(PackedRows rows, Index first_block, PackedQueries tile, ScoreTable out) {
  if (rows.groups) return scan_tile<Dot, true, each_row>(rows, first_block, tile, out);
  scan_tile<Dot, false, each_row>(rows, first_block, tile, out);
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
    hits[i].hit.score = score_block<Dot>(rows, hits[i].hit.block, tile, hits[i].query);
  }
}

template <class Dot>
constexpr ScanKernels::Width kWidth{Dot::kFormat,     2 * Dot::kFormat.per_word * kWordLanes,
                                    Dot::start,       quantize<Dot>,
                                    scan<Dot, false>, scan<Dot, true>,
                                    rescan<Dot>,      rescore<Dot>};

}  // namespace

template <>
const ScanKernels& compiled_kernels<ScanKernels, kTarget>() {
  static constexpr ScanKernels table{ByteDot::kFormat.per_word == 4 ? &kWidth<ByteDot> : nullptr,
                                     &kWidth<ShortDot>};
  return table;
}

}  // namespace eoc
