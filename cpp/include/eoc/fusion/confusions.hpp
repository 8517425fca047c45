// Each member's own confusion matrix, and rules that have a value for each of its entries.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "eoc/fusion/vote_table.hpp"

namespace eoc::fusion {

// The non-zero entries of a members x votes x true classes array, by ascending flat position.
struct Confusions {
  std::vector<std::int64_t> positions;
  std::vector<double> weights;
};

// Empties the parts, which follow each other in position.
Confusions concatenate(std::span<Confusions> parts);

Confusions count_confusions(TrainingVotes training);

// A class's log probability is its intercept plus the value of each member's vote for that class.
// `positions` places the values as in Confusions, and all other values are 0.
VoteTable vote_scores(Index members, std::span<const std::int64_t> positions,
                      std::span<const double> values, std::span<const double> intercepts);

}  // namespace eoc::fusion
