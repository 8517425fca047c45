#include "kernels/leads.hpp"

#include "kernels/simd_bits.hpp"

namespace eoc {
namespace {

using Leads = Vec<std::int16_t>;
using Sums = Vec<std::int32_t>;
constexpr int kLeads = kLanes<std::int16_t>;
// The vectors that are kept in registers.
constexpr int kWidth = kLeadLanes / kLeads < 8 ? kLeadLanes / kLeads : 8;
// Half of a lane's range is for the known sum, and half for a few more leads.
constexpr int kHalfRange = 16383;
constexpr Index kFewLeads = kHalfRange / kFullLead;

template <int sign>
EOC_INLINE void add_rows(const std::int16_t* tile, const Index* members, Index n,
                         Leads (&leads)[kWidth]) {
  for (Index i = 0; i < n; ++i) {
    const std::int16_t* row = tile + members[i] * kLeadLanes;
#pragma GCC unroll 8
    for (int v = 0; v < kWidth; ++v) {
      leads[v] = sign > 0 ? leads[v] + load(row + v * kLeads) : leads[v] - load(row + v * kLeads);
    }
  }
}

// The sums of a vector of leads are those of its even lanes, and then those of its odd ones.
template <int sign>
EOC_INLINE void add_rows_wide(const std::int16_t* tile, const Index* members, Index n,
                              std::int32_t* sums) {
  for (Index first = 0; first < n; first += 2 * kFewLeads) {
    Leads leads[kWidth] = {};
    add_rows<sign>(tile, members + first, min(2 * kFewLeads, n - first), leads);
#pragma GCC unroll 8
    for (int v = 0; v < kWidth; ++v) {
      std::int32_t *even = sums + v * kLeads, *odd = even + kLeads / 2;
      store(even, load(even) + (Sums(Vec<std::uint32_t>(leads[v]) << 16) >> 16));
      store(odd, load(odd) + (Sums(leads[v]) >> 16));
    }
  }
}

EOC_INLINE void change_strip(const std::int16_t* tile, MemberChange change, std::int32_t* sums) {
  add_rows_wide<1>(tile, change.added, change.n_added, sums);
  add_rows_wide<-1>(tile, change.removed, change.n_removed, sums);
}

EOC_INLINE void narrow(const std::int32_t* sums, Leads (&leads)[kWidth]) {
  const auto clamped = [](const std::int32_t* from) {
    return Vec<std::uint32_t>(min(max(load(from), splat(-kHalfRange)), splat(kHalfRange)));
  };
#pragma GCC unroll 8
  for (int v = 0; v < kWidth; ++v) {
    const std::int32_t* even = sums + v * kLeads;
    leads[v] = Leads((clamped(even) & 0xffff) | clamped(even + kLeads / 2) << 16);
  }
}

void change_sums(const std::int16_t* tile, MemberChange change, std::int32_t* sums) {
  for (Index lane = 0; lane < kLeadLanes; lane += kWidth * kLeads) {
    change_strip(tile + lane, change, sums + lane);
  }
}

void raise_worst(const std::int16_t* tile, const std::int32_t* sums, const MemberChange* changes,
                 Index n_changes, std::int16_t* worst) {
  for (Index lane = 0; lane < kLeadLanes; lane += kWidth * kLeads) {
    Leads known[kWidth];
    narrow(sums + lane, known);
    for (Index i = 0; i < n_changes; ++i) {
      const MemberChange change = changes[i];
      Leads leads[kWidth];
      if (change.n_added + change.n_removed <= kFewLeads) {
#pragma GCC unroll 8
        for (int v = 0; v < kWidth; ++v) leads[v] = known[v];
        add_rows<1>(tile + lane, change.added, change.n_added, leads);
        add_rows<-1>(tile + lane, change.removed, change.n_removed, leads);
      } else {
        std::int32_t changed[kWidth * kLeads];
        for (int k = 0; k < kWidth * kLeads; k += kLeads / 2)
          store(changed + k, load(sums + lane + k));
        change_strip(tile + lane, change, changed);
        narrow(changed, leads);
      }
      std::int16_t* row = worst + i * kLeadLanes + lane;
#pragma GCC unroll 8
      for (int v = 0; v < kWidth; ++v)
        store(row + v * kLeads, max(load(row + v * kLeads), leads[v]));
    }
  }
}

std::int64_t judge(const std::int16_t* worst, std::int16_t margin, const std::int64_t* masses,
                   std::uint64_t* close) {
  std::int64_t mass = 0;
  for (Index first = 0; first < kLeadLanes; first += 64) {
    std::uint64_t lost = 0, open = 0;
    for (int lane = 0; lane < 64; lane += kLeads) {
      const Leads leads = load(worst + first + lane);
      lost |= lane_bits(leads > margin) << lane;
      open |= lane_bits(leads > std::int16_t(-margin)) << lane;
    }
    close[first / 64] = open & ~lost;
    mass += masses ? sum_lanes(add_selected(Vec<std::int64_t>{}, lost, masses + first))
                   : __builtin_popcountll(lost);
  }
  return mass;
}

}  // namespace

template <>
const LeadKernels& compiled_kernels<LeadKernels, kTarget>() {
  static constexpr LeadKernels table{change_sums, raise_worst, judge};
  return table;
}

}  // namespace eoc
