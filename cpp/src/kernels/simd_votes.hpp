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
  for (Index c = 0; c < whole; c += lanes) bits += __builtin_popcountll(matches(c));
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
