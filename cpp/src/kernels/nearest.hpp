// Exact float64 search: ranking candidates, and walking a tree of boxes.
#pragma once

#include "kernels/dispatch.hpp"

namespace eoc {

inline constexpr Index kTreeFanout = 8;
inline constexpr Index kLeafRows = 32;

struct Candidates {
  double* distances;  // squared
  std::int64_t* rows;
  Index count;
};

// Moves the k nearest to the front, ordered by (distance, row). For lists of any length.
void sort_nearest(Candidates candidates, Index k);

struct TreeNode {
  std::int32_t n_children;
  // A child with rows is a leaf, and `child` is its first slot; otherwise `child` is a node.
  std::int32_t child[kTreeFanout];
  std::int32_t leaf_rows[kTreeFanout];
  std::int32_t lowest_row[kTreeFanout];
};

struct TreeView {
  const TreeNode* nodes;
  const double* boxes;   // [node][feature][low, high][child]
  const double* points;  // per leaf, [feature][slot], with slots padded to kTreeFanout
  const std::int32_t* rows;
  Index n_features;
};

struct TreeQuery {
  const double* point;
  Index k;
  const std::int32_t* row_groups;  // null when no row is left out
  std::int32_t group;
};

struct TreeWork {
  Index nodes = 0;
  Index leaves = 0;
  Index candidates = 0;
};

struct NearestKernels {
  int lanes;
  // As sort_nearest, but faster on short lists.
  void (*keep_nearest)(Candidates candidates, Index k);
  // `found` needs room for 2 k + kLeafRows.
  void (*search_tree)(const TreeView& tree, TreeQuery query, Candidates found, TreeWork& work);
};

}  // namespace eoc
