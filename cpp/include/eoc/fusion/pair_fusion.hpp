// Rules that are linear in their members' outputs, applied to pairs without making those outputs.
#pragma once

#include <span>

#include "eoc/fusion/confusions.hpp"
#include "eoc/fusion/linear.hpp"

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

// One table that does the work of a rule on the tuples' outputs. It has a value for every cell and
// class. A VoteTable must have been built on the tuples' votes, as single members.
VoteTable fold_rule(TrainingVotes training, int order, TupleOutput output, const LinearModel& rule);
VoteTable fold_rule(TrainingVotes training, int order, const VoteTable& rule);
// The same for the product rule, which is linear in the logarithms.
VoteTable fold_product(TrainingVotes training, int order);

}  // namespace eoc::fusion
