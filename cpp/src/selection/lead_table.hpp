// A rival of a sample is a class that some member rates as highly as the true one, and a lead is a
// member's probability of the rival less that of the truth. An average of probabilities is wrong
// where some rival's leads have a positive sum.
#pragma once

#include <vector>

#include "eoc/diversity/labelled.hpp"
#include "kernels/leads.hpp"
#include "selection/table.hpp"

namespace eoc {

class LeadTable {
 public:
  // Up to kLeadLanes samples, one in each lane, and a tile for each of their rivals.
  struct Block {
    Index first_tile, end_tile;
    // The most that rounding moved a lead.
    double rounding = 0;

    // Sums of this many leads that are further than this from zero have the right sign.
    std::int16_t margin(Index size) const;
  };

  LeadTable(ProbabilityView probabilities, const Truth& truth, const SampleMasses& masses);

  std::span<const Block> blocks() const { return blocks_; }
  // Those that have rivals, block after block.
  std::span<const Index> samples() const { return samples_; }
  // Null if each is 1.
  const std::int64_t* masses(Index block) const {
    return masses_.empty() ? nullptr : &masses_[block * kLeadLanes];
  }

  Index n_tiles() const { return tiles_.view().rows; }
  // After the members' rows comes that of the empty ensemble, which settles ties.
  const std::int16_t* tile(Index index) const { return tiles_.view().row(index); }

 private:
  std::vector<Block> blocks_;
  std::vector<Index> samples_;
  Buffer<std::int64_t> masses_;
  Table<std::int16_t> tiles_;
};

}  // namespace eoc
