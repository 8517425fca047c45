#include "kernels/vote_distances.hpp"

#include "kernels/simd.hpp"

namespace eoc {
namespace {

using Shorts = Vec<std::uint16_t>;
constexpr int kShortLanes = kLanes<std::uint16_t>;

void count(const ClassCode* blocks, Index n_members, const std::uint32_t* tile,
           MatrixView<std::uint16_t> distances) {
  for (Index row = 0; row < distances.cols; row += 2 * kShortLanes) {
    const ClassCode* votes = blocks + (row & -kVoteBlockRows) * n_members + row % kVoteBlockRows;
    Shorts equal[kVoteTileQueries][2] = {};
    for (Index m = 0; m < n_members; ++m, votes += kVoteBlockRows) {
#pragma GCC unroll 4
      for (Index q = 0; q < kVoteTileQueries; ++q) {
        const auto own = Shorts(splat(tile[m * kVoteTileQueries + q]));
#pragma GCC unroll 2
        for (int v = 0; v < 2; ++v) {
          equal[q][v] = load(votes + v * kShortLanes) == own ? equal[q][v] + 1 : equal[q][v];
        }
      }
    }
#pragma GCC unroll 4
    for (Index q = 0; q < kVoteTileQueries; ++q) {
      store(&distances(q, row), static_cast<std::uint16_t>(n_members) - equal[q][0]);
      store(&distances(q, row + kShortLanes), static_cast<std::uint16_t>(n_members) - equal[q][1]);
    }
  }
}

Index find_below(const std::uint16_t* distances, Index start, Index end, std::uint16_t limit) {
  for (; start < end; start += kShortLanes) {
    const std::uint64_t below = lane_bits(load(distances + start) < limit);
    if (below) return start + __builtin_ctzll(below);
  }
  return end;
}

}  // namespace

template <>
const VoteDistanceKernels& compiled_kernels<VoteDistanceKernels, kTarget>() {
  static constexpr VoteDistanceKernels table{count, find_below};
  return table;
}

}  // namespace eoc
