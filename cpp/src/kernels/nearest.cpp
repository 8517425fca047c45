#include "kernels/nearest.hpp"

#include "kernels/simd.hpp"

namespace eoc {
namespace {

constexpr int kRealLanes = kLanes<double>;
constexpr int kKeyLanes = kLanes<std::int32_t>;
constexpr int kParts = kTreeFanout / kRealLanes;
constexpr double kInfinity = __builtin_inf();
// Ranking takes quadratic time but no branches, which wins up to about this length.
constexpr Index kMaxRanked = 16 * kKeyLanes;

EOC_INLINE std::int64_t bits_of(double value) { return __builtin_bit_cast(std::int64_t, value); }

void keep_first(Candidates list) {
  Index best = 0;
  for (Index i = 1; i < list.count; ++i) {
    const bool nearer =
        (list.distances[i] < list.distances[best]) |
        ((list.distances[i] == list.distances[best]) & (list.rows[i] < list.rows[best]));
    best = nearer ? i : best;
  }
  list.distances[0] = list.distances[best];
  list.rows[0] = list.rows[best];
}

void keep_nearest(Candidates list, Index k) {
  if (k == 1) return keep_first(list);
  if (list.count > kMaxRanked) return sort_nearest(list, k);
  // Ranks by the high halves of the distances: non-negative doubles order as their bits do.
  std::int32_t keys[kMaxRanked + kKeyLanes], rows[kMaxRanked + kKeyLanes];
  std::int32_t ranks[kMaxRanked];
  double distances[kMaxRanked];
  store(keys + list.count, Vec<std::int32_t>{});
  store(rows + list.count, Vec<std::int32_t>{});
  for (Index i = 0; i < list.count; ++i) {
    distances[i] = list.distances[i];
    keys[i] = static_cast<std::int32_t>(bits_of(distances[i]) >> 32);
    rows[i] = static_cast<std::int32_t>(list.rows[i]);
  }
  for (Index i = 0; i < list.count; i += kKeyLanes) {
    const auto own_keys = load(keys + i), own_rows = load(rows + i);
    Vec<std::int32_t> rank{};
    // A true comparison is -1, which turns "<" into "<=" for an earlier row.
#pragma GCC unroll 4
    for (Index j = 0; j < list.count; ++j) rank -= keys[j] < own_keys - (rows[j] < own_rows);
    store(ranks + i, rank);
  }
  for (Index i = 0; i < list.count; ++i) {
    list.distances[ranks[i]] = distances[i];
    list.rows[ranks[i]] = rows[i];
  }
  // Only distances that differ in their low halves alone can still be out of order.
  for (Index i = 1; i < list.count; ++i) {
    const double distance = list.distances[i];
    if (list.distances[i - 1] <= distance) continue;
    const std::int64_t row = list.rows[i];
    Index place = i;
    for (; place > 0 && list.distances[place - 1] > distance; --place) {
      list.distances[place] = list.distances[place - 1];
      list.rows[place] = list.rows[place - 1];
    }
    list.distances[place] = distance;
    list.rows[place] = row;
  }
}

// A box's bound is summed in the same order as a distance, and rounding is monotonic, so it never
// exceeds the computed distance of a row inside. Ties can therefore be pruned by row number.
struct TreeSearch {
  const TreeView& tree;
  TreeQuery query;
  Candidates found;
  TreeWork& work;
  double worst = kInfinity;
  std::int64_t worst_row = INT64_MAX;
  bool is_trimmed = false;

  void trim() {
    keep_nearest(found, query.k);
    found.count = query.k;
    worst = found.distances[query.k - 1];
    worst_row = found.rows[query.k - 1];
    is_trimmed = true;
  }

  // With few more than k candidates, the furthest is nearly as good a bound, and needs no ranking.
  void bound_by_furthest() {
    worst = 0;
    for (Index i = 0; i < found.count; ++i) worst = max(worst, found.distances[i]);
  }

  template <int vectors>
  EOC_INLINE std::uint64_t measure_leaf(const double* points, double* distances) const {
    Vec<double> sums[vectors] = {};
    for (Index f = 0; f < tree.n_features; ++f, points += vectors * kRealLanes) {
      for (int v = 0; v < vectors; ++v) {
        const Vec<double> difference = query.point[f] - load(points + v * kRealLanes);
        sums[v] += difference * difference;
      }
    }
    double limit = worst;
    if (query.k == 1 && !query.row_groups) {
      Vec<double> nearest = sums[0];
      for (int v = 1; v < vectors; ++v) nearest = min(nearest, sums[v]);
      limit = min(limit, min_lane(nearest));
    }
    std::uint64_t near = 0;
    for (int v = 0; v < vectors; ++v) {
      store(distances + v * kRealLanes, sums[v]);
      near |= lane_bits(sums[v] <= limit) << (v * kRealLanes);
    }
    return near;
  }

  void visit_leaf(Index first, Index n_rows) {
    static_assert(kLeafRows == 4 * kTreeFanout);
    const double* points = tree.points + first * tree.n_features;
    __builtin_prefetch(tree.rows + first);
    __builtin_prefetch(tree.rows + first + n_rows - 1);
    double distances[kLeafRows];
    std::uint64_t near = n_rows > 24   ? measure_leaf<4 * kParts>(points, distances)
                         : n_rows > 16 ? measure_leaf<3 * kParts>(points, distances)
                         : n_rows > 8  ? measure_leaf<2 * kParts>(points, distances)
                                       : measure_leaf<kParts>(points, distances);
    ++work.leaves;
    near &= (std::uint64_t{1} << n_rows) - 1;
    if (!near) return;
    Index count = found.count;
    for (; near; near &= near - 1) {
      const int slot = __builtin_ctzll(near);
      const std::int32_t row = tree.rows[first + slot];
      found.distances[count] = distances[slot];
      found.rows[count] = row;
      const bool allowed = !query.row_groups || query.row_groups[row] != query.group;
      count += allowed & ((distances[slot] < worst) | (row < worst_row));
    }
    work.candidates += count - found.count;
    found.count = count;
    if (count > query.k + query.k / 2) return trim();
    if (count >= query.k && worst == kInfinity) bound_by_furthest();
  }

  void visit(Index index) {
    const TreeNode& node = tree.nodes[index];
    __builtin_prefetch(node.child);
    __builtin_prefetch(node.leaf_rows + kTreeFanout - 1);
    const double* box = tree.boxes + index * tree.n_features * 2 * kTreeFanout;
    Vec<double> sums[kParts] = {};
    for (Index f = 0; f < tree.n_features; ++f, box += 2 * kTreeFanout) {
      const Vec<double> x = splat(query.point[f]);
      for (int p = 0; p < kParts; ++p) {
        const Vec<double> low = load(box + p * kRealLanes);
        const Vec<double> high = load(box + kTreeFanout + p * kRealLanes);
        const Vec<double> gap = x - min(max(x, low), high);
        sums[p] += gap * gap;
      }
    }
    ++work.nodes;
    double bounds[kTreeFanout];
    for (int p = 0; p < kParts; ++p) store(bounds + p * kRealLanes, sums[p]);
    // A key is a bound's bits with the child in place of the last three, so that finding the
    // nearest child takes no branch.
    std::int64_t keys[kTreeFanout];
    for (int c = 0; c < kTreeFanout; ++c) {
      keys[c] = c < node.n_children ? (bits_of(bounds[c]) & -kTreeFanout) | c : INT64_MAX;
    }
    while (true) {
      const std::int64_t key = min(min(min(keys[0], keys[1]), min(keys[2], keys[3])),
                                   min(min(keys[4], keys[5]), min(keys[6], keys[7])));
      if ((key & -kTreeFanout) > bits_of(worst)) return;
      const int c = key & (kTreeFanout - 1);
      keys[c] = INT64_MAX;
      if (bounds[c] > worst || (bounds[c] == worst && node.lowest_row[c] > worst_row)) continue;
      if (node.leaf_rows[c] > 0) {
        visit_leaf(node.child[c], node.leaf_rows[c]);
      } else {
        visit(node.child[c]);
      }
    }
  }
};

void search_tree(const TreeView& tree, TreeQuery query, Candidates found, TreeWork& work) {
  TreeSearch search{tree, query, {found.distances, found.rows, 0}, work};
  search.visit(0);
  if (search.found.count > query.k || !search.is_trimmed) search.trim();
}

}  // namespace

template <>
const NearestKernels& compiled_kernels<NearestKernels, kTarget>() {
  static constexpr NearestKernels table{kRealLanes, keep_nearest, search_tree};
  return table;
}

}  // namespace eoc
