// Random forests (Breiman 2001) whose trees leave whole groups of rows out.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "eoc/views.hpp"

namespace eoc {

// A forest's trees come in teams of this many. A team deals the groups into as many folds, and
// each tree leaves one out, so every row is unseen by the same number of trees.
inline constexpr Index kTreesPerTeam = 3;

struct ForestRows {
  MatrixView<const float> features;
  std::span<const ClassCode> labels;
  std::span<const double> weights;  // empty if equal
  std::span<const std::int32_t> groups;
  Index n_classes;
};

struct ForestOptions {
  Index n_teams;
  // For each forest, how many features compete for a split.
  std::span<const Index> split_features;
  // A tree learns from at most this many rows.
  Index max_rows;
  std::uint64_t seed;
};

// The root is first. A split sends a row to `left` if its feature is at most the threshold, and
// else to the node after that. A leaf has a negative `left`, and its class as its `feature`.
struct GrownTree {
  std::vector<std::int32_t> left;
  std::vector<std::int32_t> features;
  std::vector<float> thresholds;
};

struct Forest {
  std::vector<GrownTree> trees;
  // The entropy that each feature's splits removed.
  std::vector<double> gains;
};

// Sets `unseen` (asked rows x forests x classes) to the fractions of the votes that the rows in
// `asked` get from the trees that left them out.
std::vector<Forest> grow_forests(const ForestRows& rows, const ForestOptions& options,
                                 std::span<const Index> asked, CubeView<float> unseen);

}  // namespace eoc
