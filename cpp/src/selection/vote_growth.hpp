// The vote error of an ensemble that gains one vote at a time.
#pragma once

#include "eoc/diversity/labelled.hpp"
#include "eoc/selection/objective.hpp"

namespace eoc {

struct LabelledVotes {
  VoteView votes;
  Truth truth;
  FixedWeights fixed_weights;
};

// Refers to `data`.
std::unique_ptr<Growth> grow_vote(const LabelledVotes& data);

}  // namespace eoc
