// Decision templates (Kuncheva, Bezdek and Duin, 2001): the class whose mean outputs are nearest.
#pragma once

#include <span>
#include <vector>

#include "eoc/fusion/confusions.hpp"
#include "eoc/fusion/linear.hpp"

namespace eoc::fusion {

struct TemplateTotals {
  std::vector<double> class_weights;
  // The training rows' mean squared length.
  double mean_square = 0;
};

// Writes each true class's mean outputs to `means`, which is classes x (members x classes).
TemplateTotals mean_outputs(ProbabilityView probabilities, std::span<const ClassCode> target,
                            std::span<const double> weights, MatrixView<double> means);

// A class's probability is proportional to exp(-d / s), where d is the squared distance to its
// template and s is the mean of that distance from training rows to their own class's template.
LinearModel decision_templates(MatrixView<const double> means,
                               std::span<const double> class_weights, double mean_square);

// The same for votes, whose templates are mostly zeros when there are many classes.
VoteTable decision_templates(ConfusionView confusions);

}  // namespace eoc::fusion
