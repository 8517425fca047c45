// Moving many rows down trees at once.
//
// Both tree predictors work in the same way. A block of rows is turned into keys, which are
// integers in the order of the values. The keys of neighbouring rows lie together, since near a
// root all the rows ask for the same feature. Each right child follows its left sibling, so a step
// down a tree adds the result of one comparison, with no branch.
//
// They differ in what a key must tell apart. TreePool serves scikit-learn's trees and pyeoc's
// forests, which read float32: its keys have 32 bits, and each tree gives its own answer.
// AdditiveTrees serves boosters and shrunk models, which read float64, sets of levels and sparse
// rows: its keys have 64 bits, are made only for the features in use, and its trees are summed.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "eoc/views.hpp"

namespace eoc {

// A path is one row's way down one tree.
inline constexpr Index kMaxPaths = 256;

// An unsigned integer that is ordered as the number is, and compares in fewer instructions. NaN
// becomes 0, which is below every number's key.
template <class Real>
auto ordered_key(Real value) {
  using Key = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  constexpr int sign = 8 * sizeof(Key) - 1;
  const auto bits = std::bit_cast<Key>(value + Real{0});  // The sum turns -0 into 0.
  const Key key = bits ^ ((0 - (bits >> sign)) | (Key{1} << sign));
  return key & (0 - Key{value == value});
}

// Moves each of `nodes` down to a leaf. Path i reads its row's keys from rows[i], and
// `step(node, row)` gives the next node, or the same one at a leaf.
//
// Each pass moves every unfinished path down a few levels, and then drops those that reached a
// leaf. No branch depends on the data, and the paths do not wait for one another's loads.
template <class Key, class Step, class IsLeaf>
void descend(Index n_paths, const Key* const* rows, std::uint32_t* nodes, Step step,
             IsLeaf is_leaf) {
  constexpr int levels_per_pass = 4;
  constexpr int paths_at_once = 8;
  std::uint32_t open[kMaxPaths + paths_at_once];
  for (Index path = 0; path < n_paths; ++path) open[path] = static_cast<std::uint32_t>(path);
  for (Index count = n_paths; count > 0;) {
    std::fill_n(open + count, paths_at_once, open[count - 1]);
    for (Index first = 0; first < count; first += paths_at_once) {
      const Key* keys[paths_at_once];
      std::uint32_t at[paths_at_once];
#pragma GCC unroll 8
      for (int i = 0; i < paths_at_once; ++i) {
        keys[i] = rows[open[first + i]];
        at[i] = nodes[open[first + i]];
      }
#pragma GCC unroll 8
      for (int level = 0; level < levels_per_pass; ++level) {
#pragma GCC unroll 8
        for (int i = 0; i < paths_at_once; ++i) at[i] = step(at[i], keys[i]);
      }
#pragma GCC unroll 8
      for (int i = 0; i < paths_at_once; ++i) nodes[open[first + i]] = at[i];
    }
    Index kept = 0;
    for (Index i = 0; i < count; ++i) {
      const std::uint32_t path = open[kept] = open[i];
      kept += !is_leaf(nodes[path]);
    }
    count = kept;
  }
}

}  // namespace eoc
