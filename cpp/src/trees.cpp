#include "eoc/trees.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"

namespace eoc {
namespace {

constexpr Index kBlockRows = 256;
constexpr int kLevelsPerPass = 3;
// Members whose answers are written together, so that writes fill whole cache lines.
constexpr Index kMembersAtOnce = 16;
constexpr Index kLargestCount = std::numeric_limits<std::int32_t>::max();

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

TreePool::TreePool(Index n_features, Index n_classes)
    : n_features_(n_features), n_classes_(n_classes) {
  require_codes(std::span<const ClassCode>{}, n_classes);
  require(n_features >= 1 && n_features <= kLargestCount, "Trees need between 1 and ",
          kLargestCount, " features; got ", n_features, ".");
  probabilities_.resize(2 * n_classes - 1);
  probabilities_[n_classes - 1] = 1;
}

void TreePool::add_leaf(Tree& tree, std::span<const double> probabilities,
                        std::span<const ClassCode> codes) {
  const auto best = std::ranges::max_element(probabilities);
  const ClassCode vote = codes[best - probabilities.begin()];
  tree.votes.push_back(vote);
  if (*best == 1 && std::ranges::count(probabilities, 0.0) + 1 == std::ssize(codes)) {
    return tree.rows.push_back(n_classes_ - 1 - vote);
  }
  const Index start = tree.rows.emplace_back(std::ssize(probabilities_));
  probabilities_.resize(start + n_classes_);
  for (std::size_t c = 0; c < codes.size(); ++c)
    probabilities_[start + codes[c]] = probabilities[c];
}

void TreePool::add(const TreeArrays& arrays) {
  check_shape(arrays, n_classes_);
  const Index n_nodes = std::ssize(arrays.left);
  Tree tree;
  std::vector<std::int32_t> renumbered(n_nodes);
  for (Index node = 0; node < n_nodes; ++node) tree.n_splits += arrays.left[node] >= 0;
  std::int32_t next[] = {0, tree.n_splits};
  for (Index node = 0; node < n_nodes; ++node) renumbered[node] = next[arrays.left[node] < 0]++;

  tree.nodes.resize(n_nodes);
  tree.missing_right.resize(n_nodes);
  for (Index node = 0; node < n_nodes; ++node) {
    const Index left = arrays.left[node], right = arrays.right[node];
    const Index feature = arrays.features[node];
    const std::int32_t own = renumbered[node];
    if (left < 0) {
      tree.nodes[own] = {0, 0, {own, own}};
      add_leaf(tree, {arrays.probabilities.row(node), arrays.codes.size()}, arrays.codes);
      continue;
    }
    require(std::min(left, right) > node && std::max(left, right) < n_nodes && feature >= 0 &&
                feature < n_features_,
            "Node ", node, " of a tree has a child or a feature that is out of range.");
    tree.nodes[own] = {round_down(arrays.thresholds[node]),
                       static_cast<std::uint32_t>(feature),
                       {renumbered[left], renumbered[right]}};
    tree.missing_right[own] = !arrays.missing_left[node];
  }
  trees_.push_back(std::move(tree));
}

// Each pass moves every unfinished row down a few levels, and then drops those that reached a leaf.
// No branch depends on the data, and the rows do not wait for one another's loads.
template <bool any_missing>
void TreePool::find_leaves(const Tree& tree, MatrixView<const float> block, std::int32_t* leaves) {
  std::uint32_t rows[kBlockRows], nodes[kBlockRows];
  const float* values[kBlockRows];
  for (Index i = 0; i < block.rows; ++i) {
    rows[i] = static_cast<std::uint32_t>(i);
    nodes[i] = 0;
    values[i] = block.row(i);
  }
  const Node* all = tree.nodes.data();
  const std::uint32_t n_splits = tree.n_splits;
  for (Index count = block.rows; count > 0;) {
    for (int level = 0; level < kLevelsPerPass; ++level) {
#pragma GCC unroll 4
      for (Index i = 0; i < count; ++i) {
        const Node& node = all[nodes[i]];
        const float value = values[i][node.feature];
        std::size_t side = value > node.threshold;
        if constexpr (any_missing) side |= (value != value) & tree.missing_right[nodes[i]];
        nodes[i] = node.children[side];
      }
    }
    Index kept = 0;
    for (Index i = 0; i < count; ++i) {
      const std::uint32_t row = rows[i], node = nodes[i];
      leaves[row] = static_cast<std::int32_t>(node - n_splits);
      rows[kept] = row;
      nodes[kept] = node;
      values[kept] = values[i];
      kept += node < n_splits;
    }
    count = kept;
  }
}

void TreePool::predict(MatrixView<const float> queries, const Answers& answers) const {
  require(queries.cols == n_features_, "Expected ", n_features_, " features; got ", queries.cols,
          ".");
  answers.require_shape(queries.rows, n_members(), n_classes_);
  const Index block_rows = std::clamp<Index>(ceil_div(queries.rows, max_threads()), 16, kBlockRows);
  const auto answer_block = [&](Index number, Index first_member, Index end_member) {
    const Index first = number * block_rows;
    const MatrixView<const float> block{queries.row(first),
                                        std::min(block_rows, queries.rows - first), queries.cols};
    const bool any_missing =
        std::count_if(block.data, block.data + block.size(), [](float x) { return x != x; }) > 0;
    const auto find = any_missing ? find_leaves<true> : find_leaves<false>;
    std::int32_t leaves[kMembersAtOnce][kBlockRows];
    for (Index member = first_member; member < end_member; member += kMembersAtOnce) {
      poll_interrupt();
      const Index count = std::min(kMembersAtOnce, end_member - member);
      const Tree* trees = &trees_[member];
      for (Index m = 0; m < count; ++m) find(trees[m], block, leaves[m]);
      for (Index row = 0; row < block.rows; ++row) {
        for (Index m = 0; m < count; ++m) {
          const std::int32_t leaf = leaves[m][row];
          if (answers.wants_votes()) {
            answers.put_vote(first + row, member + m, trees[m].votes[leaf]);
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
