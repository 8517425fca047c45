#pragma once

#include <span>

#include "eoc/encoding.hpp"
#include "eoc/fusion/decisions.hpp"

namespace eoc::fusion {

// The plurality vote. Probabilities are the shares of the vote. `member_weights` may be empty.
void majority_vote(VoteView votes, std::span<const double> member_weights, Decisions out);

// The same on users' labels, unweighted, without storing their codes. The keys' codes must be below
// out.classes. Gives up and returns false on meeting an unknown label.
bool majority_vote(StridedView labels, LabelKeys keys, Decisions out);

}  // namespace eoc::fusion
