#pragma once

#include <span>

#include "eoc/fusion/decisions.hpp"

namespace eoc::fusion {

// The plurality vote. Probabilities are the shares of the vote. `member_weights` may be empty.
void majority_vote(VoteView votes, std::span<const double> member_weights, Decisions out);

}  // namespace eoc::fusion
