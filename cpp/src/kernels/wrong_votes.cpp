#include "kernels/wrong_votes.hpp"

#include "kernels/simd.hpp"

namespace eoc {
namespace {

using Bytes = Vec<std::uint8_t>;

// The sums of `width` vectors of each member's row. At most 255 may be set in a lane.
template <int width>
EOC_INLINE void add_rows(const std::uint8_t* rows, const std::uint16_t* members, Index n,
                         Bytes (&sums)[width]) {
  const auto part = [&](Index i, int v) {
    return load(rows + members[i] * kSubsetLanes + v * kVectorBytes);
  };
  for (int v = 0; v < width; ++v) sums[v] = n & 1 ? part(n - 1, v) : Bytes{};
  for (Index i = 0; i + 1 < n; i += 2) {
    for (int v = 0; v < width; ++v) sums[v] += part(i, v) + part(i + 1, v);
  }
}

// Some vectors' worth of lanes. Wide counts hold a vector of bytes' even lanes, and then its odd
// ones.
template <class Count, int width>
struct VoteCounts {
  Vec<Count> part[width] = {};

  static constexpr int lane(int v, int i) {
    return sizeof(Count) == 1 ? v * kVectorBytes + i : v / 2 * kVectorBytes + 2 * i + v % 2;
  }

  EOC_INLINE static VoteCounts of(const std::uint8_t* rows, const std::uint16_t* members, Index n) {
    VoteCounts counts;
    if constexpr (sizeof(Count) == 1) {
      add_rows(rows, members, n, counts.part);
    } else {
      for (Index first = 0; first < n; first += 254) {
        Bytes sums[width / 2];
        add_rows(rows, members + first, min<Index>(254, n - first), sums);
        for (int v = 0; v < width / 2; ++v) {
          counts.part[2 * v] += Vec<Count>(sums[v]) & 0xff;
          counts.part[2 * v + 1] += Vec<Count>(sums[v]) >> 8;
        }
      }
    }
    return counts;
  }
};

// Adds 1 to each lane of `lost` where the true class loses. Returns the next record.
template <class Count, int width>
EOC_INLINE const std::uint16_t* decide(const std::uint16_t* record, Index n_members,
                                       const std::uint8_t* rows,
                                       const VoteCounts<Count, width>& sizes,
                                       VoteCounts<Count, width>& lost) {
  using Lanes = VoteCounts<Count, width>;
  constexpr Count never = Count(-1);
  const Index n_wrong = record[0], n_rivals = record[1];
  const std::uint16_t* rivals = record + 2;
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
    const Vec<Count> cap = splat(Count(min<Index>(strength, never)));
    std::uint64_t open = 0;
    for (int v = 0; v < width; ++v) {
      open |= lane_bits(min(cap, Vec<Count>(rest.part[v] + 1)) > right.part[v]);
    }
    if (open == 0) break;
    // The last rival has all that is left.
    const Lanes votes = r + 1 == n_rivals ? rest : Lanes::of(rows, voters, n_voters);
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

template <class Count, int n_lanes>
void add_errors_of_lanes(WrongVotes records, LaneTable table, std::int64_t* __restrict errors) {
  constexpr int width = n_lanes / kLanes<Count>;
  using Lanes = VoteCounts<Count, width>;
  Lanes sizes;
  for (int i = 0; i < n_lanes; ++i) {
    sizes.part[i / kLanes<Count>][i % kLanes<Count>] =
        Count(table.sizes[Lanes::lane(i / kLanes<Count>, i % kLanes<Count>)]);
  }
  std::int64_t totals[n_lanes] = {};
  const std::uint16_t* record = records.entries;
  for (Index first = 0, end; first < records.count; first = end) {
    Lanes lost;
    end = records.fixed_weights ? first + 1 : min(records.count, first + 255);
    for (Index i = first; i < end; ++i) {
      record = decide(record, records.n_members, table.rows, sizes, lost);
    }
    Count counts[n_lanes];
    for (int v = 0; v < width; ++v) store(counts + v * kLanes<Count>, lost.part[v]);
    if (records.fixed_weights) {
      const std::int64_t weight = records.fixed_weights[first];
      for (int i = 0; i < n_lanes; ++i) totals[i] += weight & -std::int64_t{counts[i]};
    } else {
      for (int i = 0; i < n_lanes; ++i) totals[i] += counts[i];
    }
  }
  for (int i = 0; i < n_lanes; ++i)
    errors[Lanes::lane(i / kLanes<Count>, i % kLanes<Count>)] += totals[i];
}

template <class Count>
void add_errors_with(WrongVotes records, LaneTable table, std::int64_t* errors) {
  constexpr int widest = kVectorBytes == 64 ? 128 : 4 * kLanes<Count>;
  for (Index lane = 0; lane < table.n_lanes; lane += widest) {
    const LaneTable rest{table.rows + lane, table.sizes + lane, table.n_lanes - lane};
    (rest.n_lanes <= widest / 2 ? add_errors_of_lanes<Count, widest / 2>
                                : add_errors_of_lanes<Count, widest>)(records, rest, errors + lane);
  }
}

void add_errors(WrongVotes records, LaneTable table, std::int64_t* errors) {
  if (records.count == 0) return;
  Index largest = 0;
  for (Index lane = 0; lane < table.n_lanes; ++lane) largest = max(largest, table.sizes[lane]);
  // A count must stay below the values of the tie-break and of the mark of a decided lane.
  (largest < 255 ? add_errors_with<std::uint8_t> : add_errors_with<std::uint16_t>)(records, table,
                                                                                   errors);
}

void add_where_voted(const ClassCode* votes, Index n, ClassCode low, ClassCode n_classes,
                     std::int64_t weight, std::int64_t* __restrict errors) {
  for (Index m = 0; m < n; ++m) errors[m] += ClassCode(votes[m] - low) < n_classes ? weight : 0;
}

}  // namespace

template <>
const WrongVoteKernels& compiled_kernels<WrongVoteKernels, kTarget>() {
  static constexpr WrongVoteKernels table{add_errors, add_where_voted};
  return table;
}

}  // namespace eoc
