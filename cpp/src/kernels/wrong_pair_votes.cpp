#include "kernels/wrong_pair_votes.hpp"

#include "kernels/simd.hpp"

namespace eoc {
namespace {

constexpr int kGroup = 64;
constexpr int kVectors = kGroup / kVectorBytes;

template <int n_groups>
void add_errors_of_lanes(const PairVoteRecord& record, const std::uint32_t* entries,
                         const std::uint8_t* rows, const std::int32_t* __restrict units,
                         std::int64_t* __restrict errors) {
  constexpr int n_lanes = n_groups * kGroup;
  std::int32_t rival[n_lanes] = {}, wrong[n_lanes] = {}, strongest[n_lanes] = {};
  for (const std::uint32_t* run = entries + record.begin; run < entries + record.end;) {
    const std::uint32_t header = run[0], length = header & kLongestPairRun;
    const auto vote_units = static_cast<std::int32_t>(run[1]);
    Vec<std::uint8_t> sums[n_groups * kVectors] = {};
    for (std::uint32_t i = 0; i < length; ++i) {
      const std::uint8_t* first = rows + (run[2 + i] & 0xffff) * kSubsetLanes;
      const std::uint8_t* second = rows + (run[2 + i] >> 16) * kSubsetLanes;
      for (int v = 0; v < n_groups * kVectors; ++v) {
        sums[v] += load(first + v * kVectorBytes) & load(second + v * kVectorBytes);
      }
    }
    run += 2 + length;
    std::uint8_t counts[n_lanes];
    for (int v = 0; v < n_groups * kVectors; ++v) store(counts + v * kVectorBytes, sums[v]);
    for (int lane = 0; lane < n_lanes; ++lane) rival[lane] += counts[lane] * vote_units;
    if (!(header & kEndsRival)) continue;
    const std::int32_t tie = (header & kWinsTies) != 0;
    for (int lane = 0; lane < n_lanes; ++lane) {
      strongest[lane] = max(strongest[lane], rival[lane] + tie);
      wrong[lane] += rival[lane];
      rival[lane] = 0;
    }
  }
  const std::int64_t weight = record.weight;
  for (int lane = 0; lane < n_lanes; ++lane) {
    errors[lane] += strongest[lane] > units[lane] - wrong[lane] ? weight : 0;
  }
}

void add_errors(const PairVoteRecord& record, const std::uint32_t* entries, LaneTable table,
                const std::int32_t* units, std::int64_t* errors) {
  static_assert(kSubsetLanes == 2 * kGroup);
  (table.n_lanes > kGroup ? add_errors_of_lanes<2>
                          : add_errors_of_lanes<1>)(record, entries, table.rows, units, errors);
}

}  // namespace

template <>
const WrongPairVoteKernels& compiled_kernels<WrongPairVoteKernels, kTarget>() {
  static constexpr WrongPairVoteKernels table{add_errors};
  return table;
}

}  // namespace eoc
