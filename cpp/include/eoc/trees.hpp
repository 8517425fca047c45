// Decision trees that are already grown, as a pool.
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
  // The arrays of a GrownTree.
  void add_grown(std::span<const std::int32_t> left, std::span<const std::int32_t> features,
                 std::span<const float> thresholds);
  Index n_members() const { return std::ssize(trees_); }
  Index n_classes() const { return n_classes_; }
  // NaN is a missing value.
  void predict(MatrixView<const float> queries, const Answers& answers) const;

 private:
  // One entry per node. The right child follows the left one, and a leaf is its own left child.
  struct Tree {
    explicit Tree(Index size)
        : thresholds(size),
          key_offsets(size),
          lefts(size),
          missing_right(size),
          votes(size),
          rows(size) {}

    std::vector<std::uint32_t> thresholds;
    std::vector<std::uint32_t> key_offsets;
    std::vector<std::uint32_t> lefts;
    std::vector<std::uint8_t> missing_right;
    std::vector<ClassCode> votes;
    // Where a leaf's row starts in probabilities_, or -1 if it holds one class only.
    std::vector<Index> rows;
  };

  struct Block;

  Index keep_probabilities(std::span<const double> values, std::span<const ClassCode> codes);
  template <bool any_missing>
  static void find_leaves(const Tree& tree, const Block& block, std::uint32_t* leaves);

  Index n_features_;
  Index n_classes_;
  std::vector<Tree> trees_;
  std::vector<double> probabilities_;
};

}  // namespace eoc
