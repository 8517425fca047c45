// Some samples' votes, in the form that kernels/wrong_votes.hpp describes.
#pragma once

#include <vector>

#include "eoc/diversity/labelled.hpp"
#include "kernels/wrong_votes.hpp"

namespace eoc {

class WrongVoteBlock {
 public:
  WrongVoteBlock() = default;
  WrongVoteBlock(VoteView votes, const Truth& truth, const FixedWeights& fixed_weights, Index begin,
                 Index end);

  // The weight of the samples that no member gets right. They have no records.
  std::int64_t always_wrong_weight() const { return always_wrong_weight_; }
  // The records that a subset of at least this size can lose.
  WrongVotes losable_by(Index size) const;

 private:
  Index n_members_ = 0;
  std::int64_t always_wrong_weight_ = 0;
  std::vector<std::uint16_t> entries_;
  std::vector<std::int64_t> fixed_weights_;
  // Descending. A subset of this size has enough right members to win the sample, whichever they
  // are: it is the number of wrong members plus the strongest rival's strength.
  std::vector<std::int32_t> safe_sizes_;
};

}  // namespace eoc
