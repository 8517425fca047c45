// Some samples' votes, in the form that kernels/ballots.hpp describes.
#pragma once

#include <vector>

#include "eoc/diversity/labelled.hpp"
#include "kernels/ballots.hpp"

namespace eoc {

class BallotBox {
 public:
  BallotBox() = default;
  BallotBox(VoteView votes, const Truth& truth, const SampleMasses& masses, Index begin, Index end);

  // The mass of the samples that no member gets right. They have no ballots.
  std::int64_t hopeless_mass() const { return hopeless_mass_; }
  // The ballots that a subset of at least this size can lose.
  Ballots open_to(Index size) const;

 private:
  Index n_members_ = 0;
  std::int64_t hopeless_mass_ = 0;
  std::vector<std::uint16_t> entries_;
  std::vector<std::int64_t> masses_;
  // Descending. A ballot is safe with this many members: its wrong ones and its strongest rival's
  // strength together.
  std::vector<std::int32_t> safe_sizes_;
};

}  // namespace eoc
