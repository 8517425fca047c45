// Rules that are linear in their members' outputs, applied to pairs without making those outputs.
#pragma once

#include <span>

#include "eoc/fusion/confusions.hpp"

namespace eoc::fusion {

enum class TupleOutput { vote, probabilities };

struct CrossFitted {
  // Tuples x output classes x true classes: the outputs, summed over the rows.
  Confusions sums;
  // The weighted sum of the rows' squared lengths.
  double squares = 0;
};

// Each fold's rows get their tuples' outputs from counts on the other folds.
CrossFitted cross_fit_tuples(std::span<const TrainingVotes> folds, int order, TupleOutput output);

// One table that does the work of a linear rule on the tuples' outputs. It has a value for every
// cell and class. `coefficients` is (tuples x classes) x classes.
VoteTable fold_rule(TrainingVotes training, int order, TupleOutput output,
                    MatrixView<const double> coefficients, std::span<const double> intercepts);
// The same for the product rule, which is linear in the logarithms.
VoteTable fold_product(TrainingVotes training, int order);

}  // namespace eoc::fusion
