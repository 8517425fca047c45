#include "kernels/ballots.hpp"

#include "kernels/simd.hpp"

namespace eoc {
namespace {

// Some vectors' worth of lanes.
template <class Count, int width>
struct Tally {
  Vec<Count> part[width] = {};

  EOC_INLINE void add_row(const Count* rows, Index member) {
    const Count* row = rows + member * (kBallotTileBytes / sizeof(Count));
    for (int v = 0; v < width; ++v) part[v] += load(row + v * kLanes<Count>);
  }

  EOC_INLINE static Tally of(const Count* rows, const std::uint16_t* members, Index n) {
    Tally even, odd;
    if (n & 1) odd.add_row(rows, members[n - 1]);
    for (Index i = 0; i + 1 < n; i += 2) {
      even.add_row(rows, members[i]);
      odd.add_row(rows, members[i + 1]);
    }
    for (int v = 0; v < width; ++v) even.part[v] += odd.part[v];
    return even;
  }
};

// Sets each lane of `lost` to 1 where the true class loses. Returns the next ballot.
template <class Count, int width>
EOC_INLINE const std::uint16_t* decide(const std::uint16_t* ballot, Index n_members,
                                       const Count* rows, const Tally<Count, width>& sizes,
                                       Tally<Count, width>& lost) {
  using Lanes = Tally<Count, width>;
  constexpr Count never = Count(-1);
  const Index n_wrong = ballot[0], n_rivals = ballot[1];
  const std::uint16_t* rivals = ballot + 2;
  const std::uint16_t* voters = rivals + 2 * n_rivals;
  const bool lists_right = n_members - n_wrong < n_wrong;
  const std::uint16_t* next = voters + (lists_right ? n_members : n_wrong);

  // The votes to beat; `never` in the lanes that are unused or already lost.
  Lanes right = Lanes::of(rows, lists_right ? voters + n_wrong : voters,
                          lists_right ? n_members - n_wrong : n_wrong);
  // The wrong votes that no rival has yet claimed.
  Lanes rest;
  for (int v = 0; v < width; ++v) {
    if (!lists_right) right.part[v] = sizes.part[v] - right.part[v];
    rest.part[v] = sizes.part[v] - right.part[v];
    right.part[v] = sizes.part[v] == 0 ? splat(never) : right.part[v];
  }
  for (Index r = 0; r < n_rivals; ++r) {
    const Index n_voters = rivals[2 * r], strength = rivals[2 * r + 1];
    const Vec<Count> most = splat(Count(min<Index>(strength, never)));
    std::uint64_t open = 0;
    for (int v = 0; v < width; ++v) {
      open |= lane_bits(min(most, Vec<Count>(rest.part[v] + 1)) > right.part[v]);
    }
    if (open == 0) break;
    const Lanes votes = Lanes::of(rows, voters, n_voters);
    for (int v = 0; v < width; ++v) {
      const auto wins = votes.part[v] + Count(strength - n_voters) > right.part[v];
      right.part[v] = wins ? splat(never) : right.part[v];
      lost.part[v] = wins ? lost.part[v] + 1 : lost.part[v];
      rest.part[v] -= votes.part[v];
    }
    voters += n_voters;
  }
  return next;
}

template <class Count, int width>
void add_errors_of_lanes(Ballots ballots, const Count* rows, std::int64_t* __restrict errors) {
  constexpr int n_lanes = width * kLanes<Count>;
  Tally<Count, width> sizes;
  sizes.add_row(rows, ballots.n_members);
  const std::uint16_t* ballot = ballots.entries;
  for (Index first = 0, end; first < ballots.count; first = end) {
    Tally<Count, width> lost;
    end = ballots.masses ? first + 1 : min(ballots.count, first + 255);
    for (Index i = first; i < end; ++i)
      ballot = decide(ballot, ballots.n_members, rows, sizes, lost);
    Count counts[n_lanes];
    for (int v = 0; v < width; ++v) store(counts + v * kLanes<Count>, lost.part[v]);
    if (ballots.masses) {
      const std::int64_t mass = ballots.masses[first];
      for (int lane = 0; lane < n_lanes; ++lane) errors[lane] += mass & -std::int64_t{counts[lane]};
    } else {
      for (int lane = 0; lane < n_lanes; ++lane) errors[lane] += counts[lane];
    }
  }
}

template <class Count>
void add_errors(Ballots ballots, LaneTable<Count> table, std::int64_t* errors) {
  constexpr int widest = kVectorBytes == 64 ? 2 : 4;
  for (Index lane = 0; lane < table.n_lanes; lane += widest * kLanes<Count>) {
    const bool narrow = table.n_lanes - lane <= widest / 2 * kLanes<Count>;
    (narrow ? add_errors_of_lanes<Count, widest / 2>
            : add_errors_of_lanes<Count, widest>)(ballots, table.rows + lane, errors + lane);
  }
}

void add_where_voted(const ClassCode* votes, Index n, ClassCode low, ClassCode n_classes,
                     std::int64_t mass, std::int64_t* __restrict errors) {
  for (Index m = 0; m < n; ++m) errors[m] += ClassCode(votes[m] - low) < n_classes ? mass : 0;
}

}  // namespace

template <>
const BallotKernels& compiled_kernels<BallotKernels, kTarget>() {
  static constexpr BallotKernels table{add_errors<std::uint8_t>, add_errors<std::uint16_t>,
                                       add_where_voted};
  return table;
}

}  // namespace eoc
