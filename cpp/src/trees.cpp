#include "eoc/trees.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "eoc/buffer.hpp"
#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"

namespace eoc {
namespace {

constexpr Index kBlockRows = 256;
constexpr Index kBlockValues = 1 << 20;
constexpr int kLevelsPerPass = 4;
constexpr int kRowsAtOnce = 8;
// A cache line holds one feature of this many rows, which near a root all ask for the same.
constexpr Index kTileRows = 16;
constexpr Index kMostFeatures = 1 << 27;
// Members whose answers are written together, so that writes fill whole cache lines.
constexpr Index kMembersAtOnce = 16;
constexpr Index kLargestCount = std::numeric_limits<std::int32_t>::max();

constexpr Index kPure = -1;
constexpr std::uint32_t kMissing = 0;
constexpr std::uint32_t kAboveAll = std::numeric_limits<std::uint32_t>::max();

// Keys are ordered as their floats are, and compare in fewer instructions.
std::uint32_t key_of(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value + 0.0f);  // Which turns -0 into 0.
  const std::uint32_t key = bits ^ ((0 - (bits >> 31)) | 0x80000000);
  // NaN becomes kMissing.
  return key & (0 - std::uint32_t{value == value});
}

// A float is at most `threshold` exactly when it is at most this.
float round_down(double threshold) {
  constexpr float largest = std::numeric_limits<float>::max();
  const auto nearest = static_cast<float>(std::clamp<double>(threshold, -largest, largest));
  return nearest > threshold ? std::nextafter(nearest, -HUGE_VALF) : nearest;
}

void check_shape(const TreeArrays& tree, Index n_classes) {
  const std::size_t size = tree.left.size();
  require(size >= 1 && size <= kLargestCount && tree.right.size() == size &&
              tree.features.size() == size && tree.thresholds.size() == size &&
              tree.missing_left.size() == size &&
              tree.probabilities.rows == std::ssize(tree.left) && !tree.codes.empty() &&
              tree.probabilities.cols == std::ssize(tree.codes),
          "A tree's arrays have inconsistent sizes.");
  require_codes(tree.codes, n_classes);
}

}  // namespace

// Up to kBlockRows queries as keys. A row's features lie kTileRows apart.
struct TreePool::Block {
  explicit Block(MatrixView<const float> queries)
      : n_rows(queries.rows), keys(round_up(n_rows, kTileRows) * queries.cols) {
    for (Index row = 0; row < n_rows; ++row) {
      std::uint32_t* start = &keys[(row - row % kTileRows) * queries.cols + row % kTileRows];
      const float* values = queries.row(row);
      std::uint32_t n_missing = 0;
      for (Index j = 0; j < queries.cols; ++j) {
        start[j * kTileRows] = key_of(values[j]);
        n_missing += values[j] != values[j];
      }
      any_missing |= n_missing > 0;
      starts[row] = start;
    }
  }

  Index n_rows;
  Buffer<std::uint32_t> keys;
  const std::uint32_t* starts[kBlockRows];
  bool any_missing = false;
};

TreePool::TreePool(Index n_features, Index n_classes)
    : n_features_(n_features), n_classes_(n_classes) {
  require_class_count(n_classes);
  require(n_features >= 1 && n_features <= kMostFeatures, "Trees need between 1 and ",
          kMostFeatures, " features; got ", n_features, ".");
}

Index TreePool::keep_probabilities(std::span<const double> values,
                                   std::span<const ClassCode> codes) {
  if (std::ranges::max(values) == 1 && std::ranges::count(values, 0.0) + 1 == std::ssize(codes)) {
    return kPure;
  }
  const Index start = std::ssize(probabilities_);
  probabilities_.resize(start + n_classes_);
  for (std::size_t c = 0; c < codes.size(); ++c) probabilities_[start + codes[c]] = values[c];
  return start;
}

void TreePool::add(const TreeArrays& arrays) {
  check_shape(arrays, n_classes_);
  const Index n_nodes = std::ssize(arrays.left);
  Tree tree(n_nodes);
  // Siblings become neighbours. Nodes that pruning by hand has cut off get no place.
  std::vector<Index> places(n_nodes, -1);
  places[0] = 0;
  for (Index node = 0, n_placed = 1; node < n_nodes; ++node) {
    const Index place = places[node], feature = arrays.features[node];
    const Index left = arrays.left[node], right = arrays.right[node];
    if (place < 0) continue;
    if (left < 0) {
      const std::span values(arrays.probabilities.row(node), arrays.codes.size());
      tree.thresholds[place] = kAboveAll;
      tree.lefts[place] = static_cast<std::uint32_t>(place);
      tree.votes[place] = arrays.codes[std::ranges::max_element(values) - values.begin()];
      tree.rows[place] = keep_probabilities(values, arrays.codes);
      continue;
    }
    require(std::min(left, right) > node && std::max(left, right) < n_nodes && left != right &&
                places[left] < 0 && places[right] < 0 && feature >= 0 && feature < n_features_,
            "Node ", node, " of a tree has a child or a feature that is out of range.");
    places[left] = n_placed++;
    places[right] = n_placed++;
    tree.thresholds[place] = key_of(round_down(arrays.thresholds[node]));
    tree.key_offsets[place] = static_cast<std::uint32_t>(feature * kTileRows);
    tree.lefts[place] = static_cast<std::uint32_t>(places[left]);
    tree.missing_right[place] = !arrays.missing_left[node];
  }
  trees_.push_back(std::move(tree));
}

void TreePool::add_grown(std::span<const std::int32_t> left, std::span<const std::int32_t> features,
                         std::span<const float> thresholds) {
  const Index n_nodes = std::ssize(left);
  require(n_nodes >= 1 && n_nodes <= kLargestCount && features.size() == left.size() &&
              thresholds.size() == left.size(),
          "A tree's arrays have inconsistent sizes.");
  Tree tree(n_nodes);
  for (Index node = 0; node < n_nodes; ++node) {
    const bool leaf = left[node] < 0;
    const Index feature = features[node];
    if (feature < 0 || feature >= (leaf ? n_classes_ : n_features_) ||
        (!leaf && (left[node] <= node || left[node] >= n_nodes - 1))) {
      fail("Node ", node, " of a tree has a child, a feature or a class that is out of range.");
    }
    tree.thresholds[node] = leaf ? kAboveAll : key_of(thresholds[node]);
    tree.key_offsets[node] = static_cast<std::uint32_t>(leaf ? 0 : feature * kTileRows);
    tree.lefts[node] = static_cast<std::uint32_t>(leaf ? node : left[node]);
    tree.votes[node] = static_cast<ClassCode>(feature);
    tree.rows[node] = kPure;
  }
  trees_.push_back(std::move(tree));
}

// Each pass moves every unfinished row down a few levels, and then drops those that reached a leaf.
// No branch depends on the data, and the rows do not wait for one another's loads.
template <bool any_missing>
void TreePool::find_leaves(const Tree& tree, const Block& block, std::uint32_t* leaves) {
  const std::uint32_t* thresholds = tree.thresholds.data();
  const std::uint32_t* offsets = tree.key_offsets.data();
  const std::uint32_t* lefts = tree.lefts.data();
  std::uint32_t open[kBlockRows + kRowsAtOnce];
  for (Index row = 0; row < block.n_rows; ++row) {
    open[row] = static_cast<std::uint32_t>(row);
    leaves[row] = 0;
  }
  for (Index count = block.n_rows; count > 0;) {
    std::fill_n(open + count, kRowsAtOnce, open[count - 1]);
    for (Index first = 0; first < count; first += kRowsAtOnce) {
      const std::uint32_t* values[kRowsAtOnce];
      std::uint32_t nodes[kRowsAtOnce];
#pragma GCC unroll 8
      for (int i = 0; i < kRowsAtOnce; ++i) {
        values[i] = block.starts[open[first + i]];
        nodes[i] = leaves[open[first + i]];
      }
#pragma GCC unroll 8
      for (int level = 0; level < kLevelsPerPass; ++level) {
#pragma GCC unroll 8
        for (int i = 0; i < kRowsAtOnce; ++i) {
          const std::uint32_t node = nodes[i], key = values[i][offsets[node]];
          nodes[i] = lefts[node] + (key > thresholds[node]);
          if constexpr (any_missing) nodes[i] += (key == kMissing) & tree.missing_right[node];
        }
      }
#pragma GCC unroll 8
      for (int i = 0; i < kRowsAtOnce; ++i) leaves[open[first + i]] = nodes[i];
    }
    Index kept = 0;
    for (Index i = 0; i < count; ++i) {
      const std::uint32_t row = open[kept] = open[i];
      kept += thresholds[leaves[row]] != kAboveAll;
    }
    count = kept;
  }
}

void TreePool::predict(MatrixView<const float> queries, const Answers& answers) const {
  require(queries.cols == n_features_, "Expected ", n_features_, " features; got ", queries.cols,
          ".");
  answers.require_shape(queries.rows, n_members(), n_classes_);
  const Index most_rows = std::clamp<Index>(kBlockValues / n_features_, kTileRows, kBlockRows);
  const Index block_rows =
      std::clamp<Index>(ceil_div(queries.rows, max_threads()), kTileRows, most_rows);
  const auto answer_block = [&](Index number, Index first_member, Index end_member) {
    const Index first = number * block_rows;
    const Block block(
        {queries.row(first), std::min(block_rows, queries.rows - first), n_features_});
    const auto find = block.any_missing ? find_leaves<true> : find_leaves<false>;
    std::uint32_t leaves[kMembersAtOnce][kBlockRows];
    for (Index member = first_member; member < end_member; member += kMembersAtOnce) {
      poll_interrupt();
      const Index count = std::min(kMembersAtOnce, end_member - member);
      const Tree* trees = &trees_[member];
      for (Index m = 0; m < count; ++m) find(trees[m], block, leaves[m]);
      for (Index row = 0; row < block.n_rows; ++row) {
        for (Index m = 0; m < count; ++m) {
          const std::uint32_t leaf = leaves[m][row];
          if (answers.wants_votes()) {
            answers.put_vote(first + row, member + m, trees[m].votes[leaf]);
          } else if (trees[m].rows[leaf] == kPure) {
            answers.put_certain(first + row, member + m, trees[m].votes[leaf]);
          } else {
            answers.put_probabilities(first + row, member + m, &probabilities_[trees[m].rows[leaf]],
                                      1);
          }
        }
      }
    }
  };
  for_each_block(ceil_div(queries.rows, block_rows), n_members(), answers, answer_block);
}

}  // namespace eoc
