// Rules in which each member's vote changes the score of the class that it names, and no other.
#pragma once

#include <span>

#include "eoc/fusion/decisions.hpp"

namespace eoc::fusion {

// The plurality vote. Probabilities are the shares of the vote. `member_weights` may be empty.
void majority_vote(VoteView votes, std::span<const double> member_weights, Decisions out);

// A class scores the highest `reliability` (members x votes) among the members that vote for it.
void most_reliable_vote(VoteView votes, MatrixView<const double> reliability, Decisions out);

}  // namespace eoc::fusion
