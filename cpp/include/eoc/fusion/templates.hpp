// The sums from which decision templates are made.
#pragma once

#include <span>

#include "eoc/fusion/decisions.hpp"

namespace eoc::fusion {

// Writes each true class's weighted sum of outputs to `sums`, which is classes x (members x
// classes). Returns the weighted sum of the rows' squared lengths.
double sum_by_class(ProbabilityView probabilities, std::span<const ClassCode> target,
                    std::span<const double> weights, MatrixView<double> sums);

}  // namespace eoc::fusion
