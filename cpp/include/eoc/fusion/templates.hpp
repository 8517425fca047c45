// Decision templates (Kuncheva, Bezdek and Duin, 2001): the class whose mean outputs are nearest.
#pragma once

#include <span>
#include <vector>

#include "eoc/fusion/confusions.hpp"
#include "eoc/fusion/linear.hpp"

namespace eoc::fusion {

// Weighted sums by true class, which may be gathered over several calls.
struct TemplateSums {
  // Classes x (members x classes).
  MatrixView<double> outputs;
  std::span<double> weights;
  std::span<double> squares;

  void add(ProbabilityView probabilities, std::span<const ClassCode> target,
           std::span<const double> sample_weights) const;
};

// A class's probability is proportional to exp(-d / s), where d is the squared distance to its
// template and s is the mean of that distance from training rows to their own class's template.
// `templates` is classes x (members x classes), and `mean_square` is the mean squared length of
// the training rows.
LinearModel decision_templates(MatrixView<const double> templates,
                               std::span<const double> class_weights, double mean_square);

// The same for votes, whose templates are mostly zeros when there are many classes.
VoteTable decision_templates(const Confusions& confusions);

}  // namespace eoc::fusion
