// The genetic search of Ko, Sabourin and Britto (2006).
#pragma once

#include <optional>

#include "eoc/selection/search.hpp"

namespace eoc {

struct GeneticOptions {
  Index population_size = 128;
  // The random first population counts as one.
  Index n_generations = 500;
  double crossover_probability = 0.5;
  // For each member of each child; by default 1 / pool size.
  std::optional<double> mutation_probability = {};
  std::uint64_t seed = 0;
};

// Binary tournaments, one-point crossover and one elite. The history has each generation's best.
Selection genetic_search(const Problem& problem, const GeneticOptions& options);

// The same breeding, with survivors ranked on both the objective and the cost. Gives the front of
// all the ensembles that it scored, and selects the best of them on the objective.
Selection pareto_search(const Problem& problem, const GeneticOptions& options);

}  // namespace eoc
