// The vote error of an ensemble whose members have weights.
#pragma once

#include "eoc/diversity/labelled.hpp"
#include "eoc/selection/objective.hpp"

namespace eoc {

struct LabelledVotes {
  VoteView votes;
  Truth truth;
  SampleMasses masses;
};

double weighted_vote_error(const LabelledVotes& data, std::span<const double> member_weights);
// Refers to `data`.
std::unique_ptr<Growth> grow_vote(const LabelledVotes& data);

}  // namespace eoc
