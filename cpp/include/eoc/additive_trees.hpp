// A sum of decision trees: a booster's raw scores, or a forest's probabilities.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <variant>
#include <vector>

#include "eoc/views.hpp"

namespace eoc {

// The trees' splits and leaves, one tree after another. A tree has one more leaf than splits, and
// its first split is its root. pyeoc.trees.AdditiveTrees documents each array.
struct AdditiveArrays {
  Index n_features;
  std::span<const double> base;
  // One entry per tree.
  std::span<const std::int32_t> split_counts;
  std::span<const std::int32_t> tree_outputs;
  // One entry per split.
  std::span<const std::int32_t> features;
  std::span<const double> thresholds;
  MatrixView<const std::int32_t> children;
  std::span<const std::uint8_t> missing_left;
  std::span<const std::uint8_t> zero_missing;
  std::span<const std::int32_t> level_counts;
  // The levels that go left at each categorical split.
  std::span<const std::int32_t> levels;
  // One row per leaf.
  MatrixView<const double> values;
};

// Samples x features in compressed sparse rows, with at most one entry for a cell.
struct SparseRows {
  Index rows;
  Index cols;
  std::span<const Index> starts;
  std::span<const Index> features;
  std::span<const double> values;
};

using TreeQueries = std::variant<FeatureView, SparseRows>;

class AdditiveTrees {
 public:
  explicit AdditiveTrees(const AdditiveArrays& arrays);

  Index n_trees() const { return std::ssize(roots_); }
  Index n_outputs() const { return std::ssize(base_); }
  // `scores` is samples x outputs. Each score adds up its trees in their order.
  void predict(const TreeQueries& queries, MatrixView<double> scores) const;
  // `leaves` is trees x samples, and receives rows of AdditiveArrays::values.
  void find_leaves(const TreeQueries& queries, MatrixView<std::int32_t> leaves) const;

 private:
  using Key = std::uint64_t;

  // One way in which splits read a feature. Missing values are dealt with once per row, when its
  // keys are made, so that a step down a tree is one comparison.
  struct Column {
    Index feature;
    bool missing_left;
    bool zero_missing;
    // The sorted levels that categorical splits name; empty for numeric splits.
    std::vector<std::int32_t> levels;

    Key key_of(double value) const;
  };

  // The right child follows the left one, and a leaf is its own left child.
  struct Node {
    Key threshold;
    std::uint32_t key_offset;
    std::uint32_t left;
  };

  // Where a node's bits start in goes_right_. The mask is 0 unless the split is categorical.
  struct LevelSet {
    std::uint32_t first_word = 0;
    std::uint32_t key_mask = 0;
  };

  std::vector<std::uint32_t> make_columns(const AdditiveArrays& arrays);
  std::vector<LevelSet> make_level_sets(const AdditiveArrays& arrays,
                                        std::span<const std::uint32_t> split_columns);
  void place_nodes(const AdditiveArrays& arrays, std::span<const std::uint32_t> split_columns,
                   std::span<const LevelSet> split_sets);
  template <bool categorical>
  void descend_paths(Index n_paths, const Key* const* rows, std::uint32_t* nodes) const;
  void fill_tile(const FeatureView& queries, Index first, Index n_rows, Key* tile) const;
  void fill_tile(const SparseRows& queries, Index first, Index n_rows, Key* tile) const;
  template <class Visit>
  void visit_leaves(const TreeQueries& queries, Index n_queries, Visit visit) const;

  Index n_features_;
  Index leaf_width_;
  std::vector<double> base_;
  std::vector<std::int32_t> tree_outputs_;
  std::vector<double> values_;
  std::vector<Column> columns_;
  std::unordered_multimap<Index, Index> columns_by_feature_;
  std::vector<std::uint32_t> roots_;
  std::vector<Node> nodes_;
  // One entry per node, or none if no split is categorical.
  std::vector<LevelSet> level_sets_;
  std::vector<std::uint64_t> goes_right_;
};

}  // namespace eoc
