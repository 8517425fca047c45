#pragma once

#include "kernels/simd.hpp"

namespace eoc {
namespace {

// The members that give this vote on row r.
EOC_INLINE Index count_matches(VoteView votes, Index r, ClassCode vote) {
  constexpr int lanes = kLanes<ClassCode>;
  const ClassCode* row = votes.row(r);
  const Index whole = votes.cols / lanes * lanes;
  // Two bits for each match: gathering the bits of bytes takes fewer steps.
  const auto matches = [&](Index at) {
    return lane_bits(Vec<std::int8_t>(load(row + at) == vote));
  };
  std::uint64_t bits = 0;
  constexpr Index kRun = 16 * lanes;
  Index at = 0;
  for (; at + kRun <= whole; at += kRun) {
    Vec<std::int16_t> counts{};
#pragma GCC unroll 16
    for (Index c = 0; c < kRun; c += lanes) counts -= load(row + at + c) == vote;
    bits += 2 * sum_lanes(counts);
  }
  for (; at < whole; at += lanes) bits += __builtin_popcountll(matches(at));
  if (r * votes.cols + whole + lanes <= votes.size()) {
    const std::uint64_t in_tail = (std::uint64_t{1} << 2 * (votes.cols - whole)) - 1;
    return (bits + __builtin_popcountll(matches(whole) & in_tail)) / 2;
  }
  Index count = bits / 2;
  for (Index c = whole; c < votes.cols; ++c) count += row[c] == vote;
  return count;
}

}  // namespace
}  // namespace eoc
