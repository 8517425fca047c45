// The pairwise confusion matrices of Ko, Sabourin and Britto (2006), and their third order.
#pragma once

#include "eoc/fusion/vote_table.hpp"

namespace eoc::fusion {

enum class PairRule { majority, sum };

// With fewer members than `order`, they form one group.
VoteTable pairwise_confusion(TrainingVotes training, PairRule rule, int order = 2);

}  // namespace eoc::fusion
