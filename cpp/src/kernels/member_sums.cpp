#include "kernels/member_sums.hpp"

#include "kernels/simd_math.hpp"
#include "kernels/simd_widen.hpp"

namespace eoc {
namespace {

using Doubles = Vec<double>;
using Words = Vec<std::uint64_t>;
constexpr int kDoubles = kLanes<double>;
// A tile is read as 16 steps of 8 lanes whatever the vector width, which fixes the rounding.
constexpr int kWidth = 8;
constexpr int kSteps = kSumTile / kWidth;

// One vector's lanes of each step, starting at `column`.
template <class Real>
EOC_INLINE void add_up(const RowSum<Real>& sum, Index column, Doubles (&steps)[kSteps]) {
#pragma GCC unroll 16
  for (int s = 0; s < kSteps; ++s) steps[s] = Doubles{};
  if (sum.base) {
#pragma GCC unroll 16
    for (int s = 0; s < kSteps; ++s) steps[s] = load(sum.base + column + s * kWidth);
  }
  for (Index i = 0; i < sum.n_members; ++i) {
    const Real* row = sum.rows.row(sum.members[i]) + column;
#pragma GCC unroll 16
    for (int s = 0; s < kSteps; ++s) steps[s] += load_as_doubles(row + s * kWidth);
  }
}

template <class Real>
void write(const RowSum<Real>& sum, Index first, Index end, double* out) {
  for (Index tile = first; tile < end; ++tile, out += kSumTile) {
    for (int lane = 0; lane < kWidth; lane += kDoubles) {
      Doubles steps[kSteps];
      add_up(sum, tile * kSumTile + lane, steps);
#pragma GCC unroll 16
      for (int s = 0; s < kSteps; ++s) store(out + s * kWidth + lane, steps[s]);
    }
  }
}

// Multiplies the sums and takes one logarithm at the end; the exponent is kept apart.
template <class Real>
Doubles log_of_product(const RowSum<Real>& sum, Index first, Index end, int lane, double floor) {
  Doubles mantissa = splat(1.0);
  Words exponent{};
  for (Index tile = first; tile < end; ++tile) {
    Doubles steps[kSteps];
    add_up(sum, tile * kSumTile + lane, steps);
#pragma GCC unroll 16
    for (int s = 0; s < kSteps; ++s) steps[s] = max(steps[s], splat(floor));
#pragma GCC unroll 16
    for (int s = kSteps - 1; s > 0; --s) steps[s & (s - 1)] *= steps[s];
    const auto bits = Words(mantissa * steps[0]);
    exponent += (bits >> 52) - 1023;
    mantissa = Doubles((bits & 0x000fffffffffffff) | Words(splat(1.0)));
  }
  const Doubles twos = __builtin_convertvector(Vec<std::int64_t>(exponent), Doubles);
  return twos * (kLn2High + kLn2Low) + log(mantissa);
}

template <class Real>
Doubles weighted_logs(const RowSum<Real>& sum, Index first, Index end, int lane, double floor,
                      const double* weights) {
  Doubles total{};
  for (Index tile = first; tile < end; ++tile) {
    const Index column = tile * kSumTile + lane;
    Doubles steps[kSteps];
    add_up(sum, column, steps);
#pragma GCC unroll 4
    for (int s = 0; s < kSteps; ++s) {
      total += load(weights + column + s * kWidth) * log(max(steps[s], splat(floor)));
    }
  }
  return total;
}

template <class Real>
double log_total(const RowSum<Real>& sum, Index first, Index end, double floor,
                 const double* weights) {
  double lanes[kWidth];
  for (int lane = 0; lane < kWidth; lane += kDoubles) {
    store(lanes + lane, weights ? weighted_logs(sum, first, end, lane, floor, weights)
                                : log_of_product(sum, first, end, lane, floor));
  }
  return ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) +
         ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]));
}

template <class Real>
std::int64_t lost_mass(const RowSum<Real>& sum, Index first, Index end, ContestTiles tiles) {
  Vec<std::int64_t> lost{};
  for (Index tile = first; tile < end; ++tile) {
    for (int lane = 0; lane < kWidth; lane += kDoubles) {
      Doubles worst[kSteps] = {};
      for (Index contest = tiles.starts[tile]; contest < tiles.starts[tile + 1]; ++contest) {
        Doubles steps[kSteps];
        add_up(sum, contest * kSumTile + lane, steps);
#pragma GCC unroll 16
        for (int s = 0; s < kSteps; ++s) worst[s] = max(worst[s], steps[s]);
      }
#pragma GCC unroll 16
      for (int s = 0; s < kSteps; ++s) {
        const Index sample = tile * kSumTile + s * kWidth + lane;
        const auto mass = tiles.masses ? load(tiles.masses + sample) : splat<std::int64_t>(1);
        lost = worst[s] > 0 ? lost + mass : lost;
      }
    }
  }
  return sum_lanes(lost);
}

template <class Real>
constexpr MemberSumKernels<Real> kTable{write<Real>, log_total<Real>, lost_mass<Real>};

}  // namespace

template <>
const MemberSumKernels<float>& compiled_kernels<MemberSumKernels<float>, kTarget>() {
  return kTable<float>;
}

template <>
const MemberSumKernels<double>& compiled_kernels<MemberSumKernels<double>, kTarget>() {
  return kTable<double>;
}

}  // namespace eoc
