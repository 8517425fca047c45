// Kuncheva's (2005) evolutionary algorithm for binary codes.
#pragma once

#include "eoc/ecoc/code.hpp"

namespace eoc {

// H is the minimum row distance plus the minimum column distance. D is the mean of the rows' and
// the columns' mean disagreement.
enum class CodeCriterion { hamming, diversity };

struct EvolutionSettings {
  CodeCriterion criterion = CodeCriterion::hamming;
  Index population_size = 10;
  Index n_generations = 100;
  double mutation_probability = 0.15;
  std::uint64_t seed = 0;
};

struct EvolvedCode {
  Code code;
  std::vector<double> history;  // The best score at the start and after each generation.
};

EvolvedCode evolve_code(Index n_classes, Index n_columns, const EvolutionSettings& settings);

}  // namespace eoc
