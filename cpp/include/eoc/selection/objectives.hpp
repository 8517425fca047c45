// The objectives by name.
#pragma once

#include <string>

#include "eoc/diversity/labelled.hpp"
#include "eoc/selection/objective.hpp"

namespace eoc {

std::vector<std::string> vote_objective_names();
std::vector<std::string> probability_objective_names();

std::unique_ptr<Objective> make_objective(std::string_view name, VoteView votes,
                                          const Truth& truth);
std::unique_ptr<Objective> make_objective(std::string_view name, ProbabilityView probabilities,
                                          const Truth& truth);

}  // namespace eoc
