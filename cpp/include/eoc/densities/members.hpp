// What the pools of density classifiers read and write.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "eoc/answers.hpp"

namespace eoc::densities {

using Subspace = std::vector<Index>;

// A weight counts as that many copies of its row. No weights means one of each.
struct TrainingSet {
  FeatureView rows;
  std::span<const ClassCode> codes;
  std::span<const double> weights;
  Index n_classes = 0;
};

// Where groups are given, each query is answered without the training rows of its group. Groups
// are numbered from 0 and below the number of training rows.
struct Queries {
  FeatureView rows;
  std::span<const std::int32_t> groups = {};
  std::span<const std::int32_t> training_groups = {};
};

}  // namespace eoc::densities
