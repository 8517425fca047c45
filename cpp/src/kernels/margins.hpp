// Sums of members' margins in 16-bit fixed point. They are exact, and so the same on every target.
#pragma once

#include "kernels/dispatch.hpp"

namespace eoc {

// A tile has a row of this many margins for each member.
inline constexpr Index kMarginLanes = 128;
// No margin is larger in size. Every number up to 8 divides it, so fractions of few votes are
// exact.
inline constexpr int kFullMargin = 840;

// How an ensemble differs from the one whose sums are known.
struct MemberChange {
  const Index* added;
  Index n_added;
  const Index* removed;
  Index n_removed;
};

// The kernels add in 16 bits. Half of that range is for the known sum, which is clamped to it, and
// half for this many more margins. Longer changes are added in 32 bits, and then clamped.
inline constexpr int kHalfRange = 16383;
inline constexpr Index kFewMargins = kHalfRange / kFullMargin;

// Clamping keeps a sum's sign, and lowers no sum that comes out below this.
EOC_INLINE int exact_sums_below(MemberChange change) {
  const Index n = change.n_added + change.n_removed;
  return n <= kFewMargins ? kHalfRange - int(n) * kFullMargin : kHalfRange;
}

// Each has a row of kMarginLanes for each change.
struct TwoLargest {
  std::int16_t* largest;
  std::int16_t* second;
  // Of the first tile that gave the largest sum.
  std::int16_t* rank;
};

// `sums` has an entry for each lane, in an order that only these functions know.
struct MarginKernels {
  void (*change_sums)(const std::int16_t* tile, MemberChange change, std::int32_t* sums);
  // Raises row i of `largest` to the sums after change i.
  void (*keep_largest)(const std::int16_t* tile, const std::int32_t* sums,
                       const MemberChange* changes, Index n_changes, std::int16_t* largest);
  // The same for the two largest sums. The tile of rank 0 comes first, and initialises them.
  void (*keep_two_largest)(const std::int16_t* tile, const std::int32_t* sums,
                           const MemberChange* changes, Index n_changes, std::int16_t rank,
                           TwoLargest kept);
  // A lane is an error above `tolerance`, and otherwise doubtful above its negative. Returns the
  // weight of the errors, and sets a bit for each doubtful lane. Null weights are all 1.
  std::int64_t (*weigh_errors)(const std::int16_t* largest, std::int16_t tolerance,
                               const std::int64_t* fixed_weights, std::uint64_t* doubtful);
  // Sets a bit for each lane that reaches the threshold.
  void (*find_at_least)(const std::int16_t* largest, std::int16_t threshold, std::uint64_t* bits);
};

}  // namespace eoc
