// A rival of a sample is a class that some member rates as highly as the true one. A member's
// margin for a rival is its probability of the rival less that of the true class. The mean of
// several members' probabilities is wrong where some rival's margins have a positive sum.
#pragma once

#include <algorithm>
#include <vector>

#include "eoc/diversity/labelled.hpp"
#include "kernels/margins.hpp"
#include "selection/table.hpp"

namespace eoc {

// Whether the sums start at 1 for the rivals that would win a tie with the true class, or at 0.
enum class TieBreaks { in_sums, by_caller };

class MarginTable {
 public:
  // Up to kMarginLanes samples, one in each lane, and a tile for each of their rivals.
  struct Block {
    Index first_tile, end_tile;
    // The largest rounding error of a margin.
    double rounding = 0;

    // Sums of this many margins that are further than this from zero have the right sign.
    std::int16_t tolerance(Index size) const;
  };

  MarginTable(ProbabilityView probabilities, const Truth& truth, const FixedWeights& fixed_weights,
              TieBreaks tie_breaks);

  std::span<const Block> blocks() const { return blocks_; }
  // The sample in each of the block's lanes. Samples without rivals are in no block.
  std::span<const Index> samples(Index block) const {
    const Index first = block * kMarginLanes;
    return std::span(samples_).subspan(first, std::min(kMarginLanes, std::ssize(samples_) - first));
  }
  // Null if each is 1.
  const std::int64_t* fixed_weights(Index block) const {
    return fixed_weights_.empty() ? nullptr : &fixed_weights_[block * kMarginLanes];
  }

  Index n_tiles() const { return tiles_.view().rows; }
  // After the members' rows comes that of the empty ensemble, with which all sums start.
  const std::int16_t* tile(Index index) const { return tiles_.view().row(index); }
  // A sample's rivals are in ascending order over its block's tiles.
  ClassCode rival(Index tile, Index lane) const { return rivals_[tile * kMarginLanes + lane]; }

 private:
  std::vector<Block> blocks_;
  std::vector<Index> samples_;
  Buffer<std::int64_t> fixed_weights_;
  Table<std::int16_t> tiles_;
  std::vector<ClassCode> rivals_;
};

}  // namespace eoc
