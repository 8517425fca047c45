// The plurality votes of many subsets at once, one subset in each lane.
#pragma once

#include "kernels/dispatch.hpp"

namespace eoc {

// The kernels take the subsets in tiles of at most this many lanes.
inline constexpr Index kSubsetLanes = 128;

// A record lists, for one sample:
//   the number of wrong members; the number of rivals (the wrong classes that have votes);
//   for each rival, strongest first, its number of voters and its strength, which is one more if
//   it would win a tie with the true class;
//   the rivals' voters; and then the right members, if they are fewer than the wrong ones.
struct WrongVotes {
  const std::uint16_t* entries;
  // Null if each is 1.
  const std::int64_t* fixed_weights;
  Index count;
  Index n_members;
};

// Row m holds 1 in the lanes whose subset has member m. Rows are kSubsetLanes long, and the lanes
// past `n_lanes` are zero, as are their sizes.
struct LaneTable {
  const std::uint8_t* rows;
  const Index* sizes;
  Index n_lanes;
};

struct WrongVoteKernels {
  // Adds, for each lane, the weight of the records that the true class loses.
  void (*add_errors)(WrongVotes records, LaneTable table, std::int64_t* errors);
  // Adds `weight` to errors[m] where votes[m] is among the `n_classes` classes from `low` on.
  void (*add_where_voted)(const ClassCode* votes, Index n, ClassCode low, ClassCode n_classes,
                          std::int64_t weight, std::int64_t* errors);
};

}  // namespace eoc
