#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>

#include "eoc/additive_trees.hpp"
#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"
#include "trees/descent.hpp"

namespace eoc {
namespace {

// A cache line holds one column's keys for this many rows, which near a root all ask for the same.
constexpr Index kTileRows = 8;
constexpr Index kBlockKeys = 1 << 19;
constexpr Index kMaxFeatures = 1 << 26;
constexpr Index kMaxLeaves = 1 << 30;
// LightGBM counts a number as zero up to this magnitude.
constexpr double kZero = 1e-35f;

// Above the key of every number, infinity included.
constexpr std::uint64_t kMissingRight = 0xFFF8'0000'0000'0000;
// A leaf's threshold is this plus its number. No key exceeds it, so a path stays there.
constexpr std::uint64_t kLeaf = 0xFFFF'FFFF'0000'0000;

Index sum_of_counts(std::span<const std::int32_t> counts) {
  require(std::ranges::all_of(counts, [](auto count) { return count >= 0; }),
          "The trees have a negative count of splits or levels.");
  return std::accumulate(counts.begin(), counts.end(), Index{0});
}

void check_arrays(const AdditiveArrays& arrays) {
  require(arrays.n_features >= 1 && arrays.n_features <= kMaxFeatures, "Trees need between 1 and ",
          kMaxFeatures, " features; got ", arrays.n_features, ".");
  const Index n_trees = std::ssize(arrays.split_counts);
  const Index n_splits = sum_of_counts(arrays.split_counts);
  const auto per_split = [&](const auto&... lists) {
    return ((std::ssize(lists) == n_splits) && ...);
  };
  require(per_split(arrays.features, arrays.thresholds, arrays.missing_left, arrays.zero_missing,
                    arrays.level_counts) &&
              arrays.children.rows == n_splits && arrays.children.cols == 2 &&
              std::ssize(arrays.tree_outputs) == n_trees &&
              std::ssize(arrays.levels) == sum_of_counts(arrays.level_counts) &&
              arrays.values.rows == n_splits + n_trees && arrays.values.rows <= kMaxLeaves &&
              arrays.values.cols >= 1 && arrays.values.cols <= std::ssize(arrays.base),
          "The trees' arrays have inconsistent sizes.");
  const auto all_below = [](std::span<const std::int32_t> numbers, Index end) {
    return std::ranges::all_of(numbers, [=](Index n) { return n >= 0 && n < end; });
  };
  require(all_below(arrays.features, arrays.n_features) &&
              all_below(arrays.levels, std::numeric_limits<Index>::max()) &&
              all_below(arrays.tree_outputs, std::ssize(arrays.base) - arrays.values.cols + 1),
          "The trees have a feature, a level or an output that is out of range.");
  const auto finite = [](double value) { return std::isfinite(value); };
  require(std::ranges::all_of(arrays.base, finite) &&
              std::all_of(arrays.values.data, arrays.values.data + arrays.values.size(), finite) &&
              std::ranges::none_of(arrays.thresholds, [](double t) { return std::isnan(t); }),
          "The trees have a value that is not finite, or a threshold that is NaN.");
}

void check_queries(const TreeQueries& queries, Index n_rows, Index n_features) {
  const auto shape = [](const auto& table) { return std::pair(table.rows, table.cols); };
  const auto [rows, cols] = std::visit(shape, queries);
  require(cols == n_features, "Expected ", n_features, " features; got ", cols, ".");
  require(rows == n_rows, "The result must have an entry for each sample.");
  if (const auto* sparse = std::get_if<SparseRows>(&queries)) {
    const auto starts = sparse->starts;
    require(!starts.empty() && std::ssize(starts) == rows + 1 && starts.front() >= 0 &&
                std::ranges::is_sorted(starts) && starts.back() <= std::ssize(sparse->values) &&
                sparse->features.size() == sparse->values.size(),
            "The sparse matrix is damaged.");
  }
}

}  // namespace

// A level's key is its position in `levels`. The next key stands for all other levels, and the one
// after it for a missing value.
inline AdditiveTrees::Key AdditiveTrees::Column::key_of(double value) const {
  if (levels.empty()) {
    const bool missing = std::isnan(value) | (zero_missing & (std::abs(value) <= kZero));
    return missing ? (missing_left ? 0 : kMissingRight) : ordered_key(value);
  }
  if (std::isnan(value)) return levels.size() + 1;
  if (value <= -1 || value >= levels.back() + 1.0) return levels.size();
  const auto level = static_cast<std::int32_t>(value);
  const auto found = std::ranges::lower_bound(levels, level);
  return *found == level ? found - levels.begin() : levels.size();
}

AdditiveTrees::AdditiveTrees(const AdditiveArrays& arrays)
    : n_features_(arrays.n_features),
      leaf_width_(arrays.values.cols),
      base_(arrays.base.begin(), arrays.base.end()),
      tree_outputs_(arrays.tree_outputs.begin(), arrays.tree_outputs.end()),
      values_(arrays.values.data, arrays.values.data + arrays.values.size()) {
  check_arrays(arrays);
  const auto split_columns = make_columns(arrays);
  place_nodes(arrays, split_columns, make_level_sets(arrays, split_columns));
}

// Returns each split's column.
std::vector<std::uint32_t> AdditiveTrees::make_columns(const AdditiveArrays& arrays) {
  std::vector<std::uint32_t> split_columns(arrays.features.size());
  std::unordered_map<Index, std::uint32_t> numbers;
  auto level = arrays.levels.begin();
  for (Index split = 0; split < std::ssize(split_columns); ++split) {
    const Index feature = arrays.features[split], n_levels = arrays.level_counts[split];
    const bool missing_left = arrays.missing_left[split], zero_missing = arrays.zero_missing[split];
    const Index reading = n_levels > 0 ? 4 : 2 * missing_left + zero_missing;
    const auto [entry, is_new] = numbers.try_emplace(5 * feature + reading, columns_.size());
    if (is_new) {
      columns_by_feature_.emplace(feature, columns_.size());
      columns_.push_back({feature, missing_left, zero_missing, {}});
    }
    split_columns[split] = entry->second;
    auto& levels = columns_[entry->second].levels;
    levels.insert(levels.end(), level, level + n_levels);
    level += n_levels;
  }
  for (auto& column : columns_) {
    std::ranges::sort(column.levels);
    column.levels = {column.levels.begin(),
                     std::unique(column.levels.begin(), column.levels.end())};
  }
  // A path that stands at a leaf still reads the first column.
  if (columns_.empty()) columns_.push_back({0, true, false, {}});
  return split_columns;
}

// Returns each split's set, or nothing if no split is categorical.
std::vector<AdditiveTrees::LevelSet> AdditiveTrees::make_level_sets(
    const AdditiveArrays& arrays, std::span<const std::uint32_t> split_columns) {
  if (arrays.levels.empty()) return {};
  std::vector<LevelSet> sets(split_columns.size());
  // The first word is zero, for the nodes that have no set.
  Index n_words = 1;
  for (Index split = 0; split < std::ssize(sets); ++split) {
    if (arrays.level_counts[split] == 0) continue;
    sets[split] = {static_cast<std::uint32_t>(n_words), ~std::uint32_t{0}};
    n_words += ceil_div(std::ssize(columns_[split_columns[split]].levels) + 2, 64);
  }
  require(n_words <= std::numeric_limits<std::int32_t>::max(),
          "The trees' categorical splits name too many levels.");
  require_memory(8.0 * n_words, "The trees' categorical splits");
  goes_right_.assign(n_words, ~std::uint64_t{0});
  goes_right_[0] = 0;
  auto level = arrays.levels.begin();
  for (Index split = 0; split < std::ssize(sets); ++split) {
    if (arrays.level_counts[split] == 0) continue;
    const auto send_left = [&](double value) {
      const Key key = columns_[split_columns[split]].key_of(value);
      goes_right_[sets[split].first_word + key / 64] &= ~(std::uint64_t{1} << key % 64);
    };
    for (Index i = 0; i < arrays.level_counts[split]; ++i) send_left(*level++);
    if (arrays.missing_left[split]) send_left(NAN);
  }
  return sets;
}

// Lays each tree out breadth first, which makes siblings neighbours.
void AdditiveTrees::place_nodes(const AdditiveArrays& arrays,
                                std::span<const std::uint32_t> split_columns,
                                std::span<const LevelSet> split_sets) {
  nodes_.reserve(arrays.values.rows + split_columns.size());
  std::vector<Index> queue;
  std::vector<bool> reached;
  Index first_split = 0;
  for (const Index n_splits : arrays.split_counts) {
    const Index tree = n_trees(), root = std::ssize(nodes_);
    roots_.push_back(static_cast<std::uint32_t>(root));
    queue.assign(1, n_splits > 0 ? 0 : ~0);
    reached.assign(2 * n_splits + 1, false);
    for (Index i = 0; i < std::ssize(queue); ++i) {
      const Index node = queue[i], slot = node + n_splits + 1;
      if (slot < 0 || node >= n_splits || reached[slot]) {
        fail("Tree ", tree, " has a child that is out of range, or that has two parents.");
      }
      reached[slot] = true;
      const Index split = first_split + node;
      if (!split_sets.empty()) level_sets_.push_back(node < 0 ? LevelSet{} : split_sets[split]);
      if (node < 0) {
        nodes_.push_back(
            {kLeaf + first_split + tree + ~node, 0, static_cast<std::uint32_t>(root + i)});
        continue;
      }
      nodes_.push_back(
          {arrays.level_counts[split] > 0 ? kMissingRight : ordered_key(arrays.thresholds[split]),
           static_cast<std::uint32_t>(split_columns[split] * kTileRows),
           static_cast<std::uint32_t>(root + queue.size())});
      queue.insert(queue.end(), {arrays.children(split, 0), arrays.children(split, 1)});
    }
    require(queue.size() == reached.size(), "Tree ", tree, " has a node that no path reaches.");
    first_split += n_splits;
  }
}

template <bool categorical>
void AdditiveTrees::descend_paths(Index n_paths, const Key* const* rows, std::uint32_t* at) const {
  const Node* nodes = nodes_.data();
  const LevelSet* sets = level_sets_.data();
  const std::uint64_t* goes_right = goes_right_.data();
  const auto step = [=](std::uint32_t number, const Key* keys) {
    const Node& node = nodes[number];
    const Key key = keys[node.key_offset];
    std::uint32_t next = node.left + (key > node.threshold);
    if constexpr (categorical) {
      const LevelSet& set = sets[number];
      next += (goes_right[set.first_word + (key & set.key_mask) / 64] >> key % 64) & 1;
    }
    return next;
  };
  descend(n_paths, rows, at, step,
          [=](std::uint32_t number) { return nodes[number].threshold >= kLeaf; });
}

// A tile has the keys of up to kTileRows rows, column after column.
void AdditiveTrees::fill_tile(const FeatureView& queries, Index first, Index n_rows,
                              Key* __restrict tile) const {
  for (const Column& column : columns_) {
    for (Index row = 0; row < n_rows; ++row) {
      tile[row] = column.key_of(queries(first + row, column.feature));
    }
    tile += kTileRows;
  }
}

void AdditiveTrees::fill_tile(const SparseRows& queries, Index first, Index n_rows,
                              Key* tile) const {
  for (Index j = 0; j < std::ssize(columns_); ++j) {
    std::fill_n(tile + j * kTileRows, kTileRows, columns_[j].key_of(0));
  }
  for (Index row = 0; row < n_rows; ++row) {
    for (Index i = queries.starts[first + row]; i < queries.starts[first + row + 1]; ++i) {
      const auto [begin, end] = columns_by_feature_.equal_range(queries.features[i]);
      for (auto entry = begin; entry != end; ++entry) {
        tile[entry->second * kTileRows + row] = columns_[entry->second].key_of(queries.values[i]);
      }
    }
  }
}

// Calls visit(tree, row, leaf), for each row in the trees' order.
template <class Visit>
void AdditiveTrees::visit_leaves(const TreeQueries& queries, Index n_queries, Visit visit) const {
  check_queries(queries, n_queries, n_features_);
  const Index n_columns = std::ssize(columns_);
  const Index max_rows = std::clamp<Index>(kBlockKeys / n_columns, kTileRows, kMaxPaths);
  const Index block_rows =
      std::clamp<Index>(ceil_div(n_queries, max_threads()), kTileRows, max_rows);
  parallel_ranges(n_queries, block_rows, [&](Index begin, Index end, int) {
    const Index n_rows = end - begin;
    const std::unique_ptr<Key[]> keys(new Key[round_up(n_rows, kTileRows) * n_columns]);
    const Key* rows[kMaxPaths];
    for (Index row = 0; row < n_rows; row += kTileRows) {
      const Index count = std::min(kTileRows, n_rows - row);
      Key* tile = &keys[row * n_columns];
      std::visit([&](const auto& table) { fill_tile(table, begin + row, count, tile); }, queries);
      for (Index i = 0; i < count; ++i) rows[row + i] = tile + i;
    }
    // A few rows go down several trees at once, so that there are always many paths.
    const Index trees_at_once = kMaxPaths / n_rows;
    for (Index path = n_rows; path < kMaxPaths; ++path) rows[path] = rows[path - n_rows];
    std::uint32_t at[kMaxPaths];
    for (Index first = 0; first < n_trees(); first += trees_at_once) {
      const Index count = std::min(trees_at_once, n_trees() - first);
      for (Index t = 0; t < count; ++t) std::fill_n(at + t * n_rows, n_rows, roots_[first + t]);
      if (level_sets_.empty()) {
        descend_paths<false>(count * n_rows, rows, at);
      } else {
        descend_paths<true>(count * n_rows, rows, at);
      }
      for (Index t = 0; t < count; ++t) {
        for (Index row = 0; row < n_rows; ++row) {
          visit(first + t, begin + row, nodes_[at[t * n_rows + row]].threshold - kLeaf);
        }
      }
    }
  });
}

void AdditiveTrees::predict(const TreeQueries& queries, MatrixView<double> scores) const {
  require(scores.cols == n_outputs(), "The scores must have a column for each output.");
  for (Index row = 0; row < scores.rows; ++row) std::ranges::copy(base_, scores.row(row));
  visit_leaves(queries, scores.rows, [scores, this](Index tree, Index row, Index leaf) {
    double* totals = scores.row(row) + tree_outputs_[tree];
    if (leaf_width_ == 1) {
      *totals += values_[leaf];
    } else {
      for (Index c = 0; c < leaf_width_; ++c) totals[c] += values_[leaf * leaf_width_ + c];
    }
  });
}

void AdditiveTrees::find_leaves(const TreeQueries& queries, MatrixView<std::int32_t> leaves) const {
  require(leaves.rows == n_trees(), "The leaves must have a row for each tree.");
  visit_leaves(queries, leaves.cols, [leaves](Index tree, Index row, Index leaf) {
    leaves(tree, row) = static_cast<std::int32_t>(leaf);
  });
}

}  // namespace eoc
