// The forward selection of Caruana, Niculescu-Mizil, Crew and Ksikes (2004).
#pragma once

#include "eoc/selection/search.hpp"

namespace eoc {

struct GreedyOptions {
  Index n_rounds = 50;
  // Whether a member can be added again. It never is under an objective without weights.
  bool replace = true;
  // Adds the members in the order of their own losses instead: the best k.
  bool rank = false;
  // With several bags, each selects from a random fraction of the members and the weights are
  // averaged.
  Index n_bags = 1;
  double bag_fraction = 0.5;
  std::uint64_t seed = 0;
};

// Keeps the best round. Ties go to the lowest index and the earliest round.
Selection greedy_search(const Problem& problem, const GreedyOptions& options);

}  // namespace eoc
