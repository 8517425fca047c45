// The one tie rule: scores within rounding of the maximum are equal, and the first class wins.
#pragma once

#include <span>

#include "eoc/views.hpp"

namespace eoc {

inline constexpr double kTieTolerance = 1e-12;

// Turns non-negative scores into probabilities, with ties made exact. All zeros become uniform.
// Returns the winning class.
ClassCode normalize_scores(std::span<double> scores);
void normalize_rows(MatrixView<double> scores);

}  // namespace eoc
