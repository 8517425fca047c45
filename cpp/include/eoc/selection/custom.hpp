// An objective of the caller's own.
#pragma once

#include <functional>

#include "eoc/selection/objective.hpp"

namespace eoc {

// Gets one weight for each member, and returns the objective's value.
using WeightScorer = std::function<double(std::span<const double>)>;

std::unique_ptr<Objective> make_custom_objective(Index n_members, bool maximized,
                                                 WeightScorer scorer);

}  // namespace eoc
