// Decision trees that were grown elsewhere, as a pool.
#pragma once

#include <cstdint>
#include <vector>

#include "eoc/answers.hpp"

namespace eoc {

// One entry per node, the root first and children after their parents. A leaf has a negative
// `left`. A row goes left where its feature is at most the threshold.
struct TreeArrays {
  std::span<const Index> left;
  std::span<const Index> right;
  std::span<const Index> features;
  std::span<const double> thresholds;
  std::span<const std::uint8_t> missing_left;
  // Nodes x the tree's own classes, whose codes in the pool are `codes`.
  MatrixView<const double> probabilities;
  std::span<const ClassCode> codes;
};

class TreePool {
 public:
  TreePool(Index n_features, Index n_classes);

  void add(const TreeArrays& arrays);
  Index n_members() const { return std::ssize(trees_); }
  Index n_classes() const { return n_classes_; }
  // NaN is a missing value.
  void predict(MatrixView<const float> queries, const Answers& answers) const;

 private:
  // A leaf is its own two children.
  struct Node {
    float threshold;
    std::uint32_t feature;
    std::int32_t children[2];
  };

  struct Tree {
    // The splits, and then the leaves.
    std::vector<Node> nodes;
    std::int32_t n_splits = 0;
    std::vector<std::uint8_t> missing_right;
    std::vector<ClassCode> votes;
    // Where each leaf's row starts in probabilities_.
    std::vector<Index> rows;
  };

  void add_leaf(Tree& tree, std::span<const double> probabilities,
                std::span<const ClassCode> codes);
  template <bool any_missing>
  static void find_leaves(const Tree& tree, MatrixView<const float> block, std::int32_t* leaves);

  Index n_features_;
  Index n_classes_;
  std::vector<Tree> trees_;
  // Starts with a 1 between runs of zeros, which holds the row of every pure leaf.
  std::vector<double> probabilities_;
};

}  // namespace eoc
