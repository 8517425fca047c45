#pragma once

#include "eoc/selection/search.hpp"

namespace eoc {

inline constexpr Index kMaxExhaustiveSubsets = Index{1} << 30;

// Scores every subset within the budget. The history has the best of each size; validation, if
// any, chooses among those and the front.
Selection exhaustive_search(const Problem& problem);

}  // namespace eoc
