// Hashes by which a selector recognises the samples that it was fitted on.
#pragma once

#include <vector>

#include "eoc/diversity/labelled.hpp"

namespace eoc {

// Of each sample's label and votes.
std::vector<std::uint64_t> hash_samples(VoteView votes, const Truth& truth);

// Of each sample's label and some members' probabilities of it, rounded to float32.
std::vector<std::uint64_t> hash_samples(ProbabilityView probabilities, const Truth& truth);

}  // namespace eoc
