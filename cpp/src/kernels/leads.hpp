// Sums of members' leads in 16-bit fixed point. They are exact, and so the same on every target.
#pragma once

#include "kernels/dispatch.hpp"

namespace eoc {

// A tile has a row of this many leads for each member.
inline constexpr Index kLeadLanes = 128;
// No lead is larger in size. Every number up to 8 divides it, so shares of few votes are exact.
inline constexpr int kFullLead = 840;

// How an ensemble differs from the one whose sums are known.
struct MemberChange {
  const Index* added;
  Index n_added;
  const Index* removed;
  Index n_removed;
};

// `sums` has an entry for each lane, in an order that only these functions know.
struct LeadKernels {
  void (*change_sums)(const std::int16_t* tile, MemberChange change, std::int32_t* sums);
  // Raises row i of `worst` to the sums after change i. A large sum may come out nearer to zero
  // than it is, but keeps its sign.
  void (*raise_worst)(const std::int16_t* tile, const std::int32_t* sums,
                      const MemberChange* changes, Index n_changes, std::int16_t* worst);
  // A lane is lost above `margin`, and otherwise close above its negative. Returns the mass of the
  // lost ones, and writes a bit for each close one. `masses` is null if each is 1.
  std::int64_t (*judge)(const std::int16_t* worst, std::int16_t margin, const std::int64_t* masses,
                        std::uint64_t* close);
};

}  // namespace eoc
