#include "kernels/margins.hpp"

#include "kernels/simd_bits.hpp"

namespace eoc {
namespace {

using Margins = Vec<std::int16_t>;
using Sums = Vec<std::int32_t>;
constexpr int kMargins = kLanes<std::int16_t>;
// The vectors that are kept in registers.
constexpr int kWidth = kMarginLanes / kMargins < 8 ? kMarginLanes / kMargins : 8;

template <int sign>
EOC_INLINE void add_rows(const std::int16_t* tile, const Index* members, Index n,
                         Margins (&margins)[kWidth]) {
  for (Index i = 0; i < n; ++i) {
    const std::int16_t* row = tile + members[i] * kMarginLanes;
#pragma GCC unroll 8
    for (int v = 0; v < kWidth; ++v) {
      margins[v] =
          sign > 0 ? margins[v] + load(row + v * kMargins) : margins[v] - load(row + v * kMargins);
    }
  }
}

// The sums of a vector of margins are those of its even lanes, and then those of its odd ones.
template <int sign>
EOC_INLINE void add_rows_wide(const std::int16_t* tile, const Index* members, Index n,
                              std::int32_t* sums) {
  for (Index first = 0; first < n; first += 2 * kFewMargins) {
    Margins margins[kWidth] = {};
    add_rows<sign>(tile, members + first, min(2 * kFewMargins, n - first), margins);
#pragma GCC unroll 8
    for (int v = 0; v < kWidth; ++v) {
      std::int32_t *even = sums + v * kMargins, *odd = even + kMargins / 2;
      store(even, load(even) + (Sums(Vec<std::uint32_t>(margins[v]) << 16) >> 16));
      store(odd, load(odd) + (Sums(margins[v]) >> 16));
    }
  }
}

EOC_INLINE void change_strip(const std::int16_t* tile, MemberChange change, std::int32_t* sums) {
  add_rows_wide<1>(tile, change.added, change.n_added, sums);
  add_rows_wide<-1>(tile, change.removed, change.n_removed, sums);
}

EOC_INLINE void narrow(const std::int32_t* sums, Margins (&margins)[kWidth]) {
  const auto clamped = [](const std::int32_t* from) {
    return Vec<std::uint32_t>(min(max(load(from), splat(-kHalfRange)), splat(kHalfRange)));
  };
#pragma GCC unroll 8
  for (int v = 0; v < kWidth; ++v) {
    const std::int32_t* even = sums + v * kMargins;
    margins[v] = Margins((clamped(even) & 0xffff) | clamped(even + kMargins / 2) << 16);
  }
}

void change_sums(const std::int16_t* tile, MemberChange change, std::int32_t* sums) {
  for (Index lane = 0; lane < kMarginLanes; lane += kWidth * kMargins) {
    change_strip(tile + lane, change, sums + lane);
  }
}

// Calls keep(position, sums) with each vector of the sums after each change.
template <class Keep>
EOC_INLINE void for_changed_sums(const std::int16_t* tile, const std::int32_t* sums,
                                 const MemberChange* changes, Index n_changes, Keep keep) {
  for (Index lane = 0; lane < kMarginLanes; lane += kWidth * kMargins) {
    Margins known[kWidth];
    narrow(sums + lane, known);
    for (Index i = 0; i < n_changes; ++i) {
      const MemberChange change = changes[i];
      Margins margins[kWidth];
      if (change.n_added + change.n_removed <= kFewMargins) {
#pragma GCC unroll 8
        for (int v = 0; v < kWidth; ++v) margins[v] = known[v];
        add_rows<1>(tile + lane, change.added, change.n_added, margins);
        add_rows<-1>(tile + lane, change.removed, change.n_removed, margins);
      } else {
        std::int32_t changed[kWidth * kMargins];
        for (int k = 0; k < kWidth * kMargins; k += kMargins / 2)
          store(changed + k, load(sums + lane + k));
        change_strip(tile + lane, change, changed);
        narrow(changed, margins);
      }
#pragma GCC unroll 8
      for (int v = 0; v < kWidth; ++v) keep(i * kMarginLanes + lane + v * kMargins, margins[v]);
    }
  }
}

void keep_largest(const std::int16_t* tile, const std::int32_t* sums, const MemberChange* changes,
                  Index n_changes, std::int16_t* largest) {
  for_changed_sums(tile, sums, changes, n_changes, [=](Index at, Margins changed) {
    store(largest + at, max(load(largest + at), changed));
  });
}

void keep_two_largest(const std::int16_t* tile, const std::int32_t* sums,
                      const MemberChange* changes, Index n_changes, std::int16_t rank,
                      TwoLargest kept) {
  const Margins lowest = splat(std::int16_t{-32768}), ranks = splat(rank);
  for_changed_sums(tile, sums, changes, n_changes, [=](Index at, Margins changed) {
    if (rank == 0) {
      store(kept.largest + at, changed);
      store(kept.second + at, lowest);
      store(kept.rank + at, ranks);
      return;
    }
    const Margins largest = load(kept.largest + at);
    store(kept.largest + at, max(largest, changed));
    store(kept.second + at, max(load(kept.second + at), min(largest, changed)));
    store(kept.rank + at, changed > largest ? ranks : load(kept.rank + at));
  });
}

void find_at_least(const std::int16_t* largest, std::int16_t threshold, std::uint64_t* bits) {
  for (Index first = 0; first < kMarginLanes; first += 64) {
    std::uint64_t found = 0;
    for (int lane = 0; lane < 64; lane += kMargins) {
      found |= lane_bits(load(largest + first + lane) >= threshold) << lane;
    }
    bits[first / 64] = found;
  }
}

std::int64_t weigh_errors(const std::int16_t* largest, std::int16_t tolerance,
                          const std::int64_t* fixed_weights, std::uint64_t* doubtful) {
  std::int64_t weight = 0;
  for (Index first = 0; first < kMarginLanes; first += 64) {
    std::uint64_t lost = 0, open = 0;
    for (int lane = 0; lane < 64; lane += kMargins) {
      const Margins margins = load(largest + first + lane);
      lost |= lane_bits(margins > tolerance) << lane;
      open |= lane_bits(margins > std::int16_t(-tolerance)) << lane;
    }
    doubtful[first / 64] = open & ~lost;
    weight += fixed_weights
                  ? sum_lanes(add_selected(Vec<std::int64_t>{}, lost, fixed_weights + first))
                  : __builtin_popcountll(lost);
  }
  return weight;
}

}  // namespace

template <>
const MarginKernels& compiled_kernels<MarginKernels, kTarget>() {
  static constexpr MarginKernels table{change_sums, keep_largest, keep_two_largest, weigh_errors,
                                       find_at_least};
  return table;
}

}  // namespace eoc
