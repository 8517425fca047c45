// With few members and classes, many rows repeat a few combinations of votes. A combination's
// number is its votes, read as digits in base `classes`.
#pragma once

#include <span>
#include <vector>

#include "eoc/fusion/decisions.hpp"

namespace eoc::fusion {

inline constexpr Index kMaxCombinations = Index{1} << 16;

// Combinations x true classes: the summed weight of the rows.
std::vector<double> tabulate_combinations(TrainingVotes training);

// Copies to each row of `out` the row of `answers` that its combination of votes numbers.
void look_up_combinations(VoteView votes, Index n_classes, MatrixView<const std::byte> answers,
                          std::byte* out);

}  // namespace eoc::fusion
