#include "eoc/trees.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "eoc/buffer.hpp"
#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"
#include "trees/descent.hpp"

namespace eoc {
namespace {

constexpr Index kBlockRows = kMaxPaths;
constexpr Index kBlockValues = 1 << 20;
// A cache line holds one feature of this many rows, which near a root all ask for the same.
constexpr Index kTileRows = 16;
constexpr Index kMaxFeatures = 1 << 27;
// Members whose answers are written together, so that writes fill whole cache lines.
constexpr Index kMembersAtOnce = 16;
constexpr Index kLargestCount = std::numeric_limits<std::int32_t>::max();

constexpr Index kPure = -1;
constexpr std::uint32_t kMissing = 0;
constexpr std::uint32_t kAboveAll = std::numeric_limits<std::uint32_t>::max();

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
        start[j * kTileRows] = ordered_key(values[j]);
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
  require(n_features >= 1 && n_features <= kMaxFeatures, "Trees need between 1 and ", kMaxFeatures,
          " features; got ", n_features, ".");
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
    tree.thresholds[place] = ordered_key(round_down(arrays.thresholds[node]));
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
    tree.thresholds[node] = leaf ? kAboveAll : ordered_key(thresholds[node]);
    tree.key_offsets[node] = static_cast<std::uint32_t>(leaf ? 0 : feature * kTileRows);
    tree.lefts[node] = static_cast<std::uint32_t>(leaf ? node : left[node]);
    tree.votes[node] = static_cast<ClassCode>(feature);
    tree.rows[node] = kPure;
  }
  trees_.push_back(std::move(tree));
}

template <bool any_missing>
void TreePool::find_leaves(const Tree& tree, const Block& block, std::uint32_t* leaves) {
  const std::uint32_t* thresholds = tree.thresholds.data();
  const std::uint32_t* offsets = tree.key_offsets.data();
  const std::uint32_t* lefts = tree.lefts.data();
  const std::uint8_t* missing_right = tree.missing_right.data();
  const auto step = [=](std::uint32_t node, const std::uint32_t* keys) {
    const std::uint32_t key = keys[offsets[node]];
    std::uint32_t next = lefts[node] + (key > thresholds[node]);
    if constexpr (any_missing) next += (key == kMissing) & missing_right[node];
    return next;
  };
  std::fill_n(leaves, block.n_rows, 0);
  descend(block.n_rows, block.starts, leaves, step,
          [=](std::uint32_t node) { return thresholds[node] == kAboveAll; });
}

void TreePool::predict(MatrixView<const float> queries, const Answers& answers) const {
  require(queries.cols == n_features_, "Expected ", n_features_, " features; got ", queries.cols,
          ".");
  answers.require_shape(queries.rows, n_members(), n_classes_);
  const Index max_rows = std::clamp<Index>(kBlockValues / n_features_, kTileRows, kBlockRows);
  const Index block_rows =
      std::clamp<Index>(ceil_div(queries.rows, max_threads()), kTileRows, max_rows);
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
