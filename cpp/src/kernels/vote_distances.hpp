// Counting the members whose votes on two rows differ.
#pragma once

#include "kernels/dispatch.hpp"

namespace eoc {

// Training rows are packed as [block][member][row], with this many rows to a block.
inline constexpr Index kVoteBlockRows = 64;
// Queries are compared this many at a time.
inline constexpr Index kVoteTileQueries = 4;

struct VoteDistanceKernels {
  // `tile` is [member][query], with each vote in both halves of its word. `distances` has a row
  // for each query of the tile, and a column for each packed row.
  void (*count)(const ClassCode* blocks, Index n_members, const std::uint32_t* tile,
                MatrixView<std::uint16_t> distances);
  // The first position from `start` whose distance is below `limit`, or at least `end` if there is
  // none. Reads up to kVoteBlockRows entries past `end`.
  Index (*find_below)(const std::uint16_t* distances, Index start, Index end, std::uint16_t limit);
};

}  // namespace eoc
