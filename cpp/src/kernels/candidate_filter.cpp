#include "kernels/candidate_filter.hpp"

#include "kernels/simd.hpp"

namespace eoc {
namespace {

using Words = Vec<std::int32_t>;
constexpr int kWordLanes = kLanes<std::int32_t>;
constexpr int kTileVectors = kTileQueries / kWordLanes;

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

void fold(ScoreTable maxima, Index first_block, ScoreTable stripes) {
  for (Index b = 0; b < min(stripes.rows, maxima.rows); ++b) {
    std::int32_t* stripe = stripes.row((first_block + b) % stripes.rows);
    Words best[kTileVectors];
    for (int v = 0; v < kTileVectors; ++v) best[v] = load(stripe + v * kWordLanes);
    for (Index other = b; other < maxima.rows; other += stripes.rows) {
      for (int v = 0; v < kTileVectors; ++v) {
        best[v] = max(best[v], load(maxima.row(other) + v * kWordLanes));
      }
    }
    for (int v = 0; v < kTileVectors; ++v) store(stripe + v * kWordLanes, best[v]);
  }
}

// Rounds up, and cannot overflow.
template <class V>
EOC_INLINE V midpoint(V low, V high) {
  return (low | high) - ((low ^ high) >> 1);
}

void kth_stripe(ScoreTable stripes, Index n_queries, Index k, std::int32_t* scores) {
  const auto wanted = static_cast<std::int32_t>(k);
  for (Index query = 0; query < n_queries; query += kWordLanes) {
    Words low = splat(kNoScore), high = low;
    for (Index g = 0; g < stripes.rows; ++g) high = max(high, load(stripes.row(g) + query));
    if (k == 1) low = high;
    if (k > 1 && k <= stripes.rows) {
      low = high;
      for (Index g = 0; g < k; ++g) low = min(low, load(stripes.row(g) + query));
    }
    // Bisection keeps `low` reached by at least k stripes; one or two more do no harm.
    while (k <= stripes.rows && lane_bits(low < high)) {
      const Words middle = midpoint(low, high);
      Words count{};
      for (Index g = 0; g < stripes.rows; ++g) count -= load(stripes.row(g) + query) >= middle;
      low = count >= wanted ? middle : low;
      high = count >= wanted ? high : max(middle, low + 1) - 1;
      high = (count >= wanted) & (count <= wanted + 1 + wanted / 16) ? low : high;
    }
    store(scores + query, low);
  }
}

void to_cutoffs(const double* squared_norms, const double* leading_norms, const double* margins,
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

}  // namespace

template <>
const CandidateFilterKernels& compiled_kernels<CandidateFilterKernels, kTarget>() {
  static constexpr CandidateFilterKernels table{fold,       best_blocks, kth_stripe,
                                                to_cutoffs, collect,     split};
  return table;
}

}  // namespace eoc
