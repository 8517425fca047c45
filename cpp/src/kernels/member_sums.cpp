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

// The vectors of sums that start every `stride` columns from `column` on.
template <int stride, class Real, int n>
EOC_INLINE void add_up(const RowSum<Real>& sum, Index column, Doubles (&steps)[n]) {
#pragma GCC unroll 16
  for (int s = 0; s < n; ++s) steps[s] = Doubles{};
  if (sum.base) {
#pragma GCC unroll 16
    for (int s = 0; s < n; ++s) steps[s] = load(sum.base + column + s * stride);
  }
  for (Index i = 0; i < sum.n_added; ++i) {
    const Real* row = sum.rows.row(sum.added[i]) + column;
#pragma GCC unroll 16
    for (int s = 0; s < n; ++s) steps[s] += load_as_doubles(row + s * stride);
  }
  for (Index i = 0; i < sum.n_removed; ++i) {
    const Real* row = sum.rows.row(sum.removed[i]) + column;
#pragma GCC unroll 16
    for (int s = 0; s < n; ++s) steps[s] -= load_as_doubles(row + s * stride);
  }
}

template <class Real>
struct Probabilities {
  const RowSum<Real>& quick;
  const RowSum<Real>& sum;
  double floor;

  EOC_INLINE void read(Index column, Doubles (&steps)[kSteps]) const {
    add_up<kWidth>(quick, column, steps);
    if (quick.n_removed > 0) {
      // Sums of probabilities above this have kept about twelve digits.
      const Doubles trusted = splat(1e-4 * double(sum.n_added + quick.n_removed));
      Doubles lowest = steps[0];
#pragma GCC unroll 16
      for (int s = 1; s < kSteps; ++s) lowest = min(lowest, steps[s]);
      if (lane_bits(lowest < trusted) != 0) {
#pragma GCC unroll 16
        for (int s = 0; s < kSteps; ++s) {
          if (lane_bits(steps[s] < trusted) == 0) continue;
          steps[s] = steps[s] < trusted ? recount(column + s * kWidth) : steps[s];
        }
      }
    }
#pragma GCC unroll 16
    for (int s = 0; s < kSteps; ++s) steps[s] = max(steps[s], splat(floor));
  }

  EOC_INLINE Doubles recount(Index column) const {
    Doubles total{};
    for (Index i = 0; i < sum.n_added; ++i)
      total += load_as_doubles(sum.rows.row(sum.added[i]) + column);
    return total;
  }
};

template <class Real>
void write(const RowSum<Real>& sum, Index first, Index end, double* out) {
  constexpr int n = kVectorRegisters / 2;
  for (Index column = first; column < end; column += n * kDoubles) {
    Doubles steps[n];
    add_up<kDoubles>(sum, column, steps);
#pragma GCC unroll 16
    for (int s = 0; s < n; ++s, out += kDoubles) store(out, steps[s]);
  }
}

// Multiplies the sums and takes one logarithm at the end; the exponent is kept apart.
template <class Real>
Doubles log_of_product(Probabilities<Real> sums, Index first, Index end, int lane) {
  Doubles mantissa = splat(1.0);
  Words exponent{};
  for (Index tile = first; tile < end; ++tile) {
    Doubles steps[kSteps];
    sums.read(tile * kSumTile + lane, steps);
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
Doubles weighted_logs(Probabilities<Real> sums, Index first, Index end, int lane,
                      const double* weights) {
  Doubles total{};
  for (Index tile = first; tile < end; ++tile) {
    const Index column = tile * kSumTile + lane;
    Doubles steps[kSteps];
    sums.read(column, steps);
#pragma GCC unroll 4
    for (int s = 0; s < kSteps; ++s) {
      total += load(weights + column + s * kWidth) * log(steps[s]);
    }
  }
  return total;
}

template <class Real>
double log_total(const RowSum<Real>& quick, const RowSum<Real>& sum, Index first, Index end,
                 double floor, const double* weights) {
  const Probabilities<Real> sums{quick, sum, floor};
  double lanes[kWidth];
  for (int lane = 0; lane < kWidth; lane += kDoubles) {
    store(lanes + lane, weights ? weighted_logs(sums, first, end, lane, weights)
                                : log_of_product(sums, first, end, lane));
  }
  return ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) +
         ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]));
}

template <class Real>
constexpr MemberSumKernels<Real> kTable{write<Real>, log_total<Real>};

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
