// The votes of the pairs in many subsets at once, one subset in each lane.
#pragma once

#include "kernels/wrong_votes.hpp"

namespace eoc {

// One sample's wrong votes, rival after rival, as runs of pairs that give it equal parts of a vote.
// A run is its length with these flags, that part in units, and then first | second << 16 for each
// pair. All other units go to the true class.
inline constexpr Index kLongestPairRun = 255;
inline constexpr std::uint32_t kEndsRival = 1 << 8;
inline constexpr std::uint32_t kWinsTies = 1 << 9;

struct PairVoteRecord {
  // Positions among the entries.
  Index begin, end;
  // A subset whose pairs cast this many units cannot lose.
  Index safe_units;
  std::int64_t weight;
};

struct WrongPairVoteKernels {
  // Adds the record's weight in the lanes where the true class loses. `units` is what each casts.
  void (*add_errors)(const PairVoteRecord& record, const std::uint32_t* entries, LaneTable table,
                     const std::int32_t* units, std::int64_t* errors);
};

}  // namespace eoc
