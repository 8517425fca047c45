// Logarithms as vectors of doubles. exp and log are good to a few units in the last place, and use
// unfused arithmetic only, so every target gives the same bits.
#pragma once

#include "eoc/scores.hpp"
#include "kernels/simd.hpp"

namespace eoc {
namespace {

// The least sum of logarithms that ties with the best. Such a sum is rounded relative to its size.
template <class V>
EOC_INLINE V lowest_tied(V best) {
  return best - kTieTolerance * max(max(best, -best), V{} + 1);
}

constexpr double kLn2High = 0x1.62e42fee00000p-1;
constexpr double kLn2Low = 0x1.a39ef35793c76p-33;
// Adding this rounds a small double to a whole number, held in the low bits of the sum.
constexpr double kRoundingShift = 0x1.8p52;

// For x <= 709. Gives 0 below -708.
EOC_INLINE Vec<double> exp(Vec<double> x) {
  const Vec<double> clamped = max(x, splat(-708.0));
  const Vec<double> shifted = clamped * 0x1.71547652b82fep0 + kRoundingShift;
  const Vec<double> twos = shifted - kRoundingShift;
  const Vec<double> r = (clamped - twos * kLn2High) - twos * kLn2Low;
  Vec<double> series = splat(1.0 / 479001600);
  constexpr double factorials[] = {39916800, 3628800, 362880, 40320, 5040, 720,
                                   120,      24,      6,      2,     1,    1};
#pragma GCC unroll 12
  for (const double factorial : factorials) series = series * r + 1 / factorial;
  const auto scaled = Vec<double>(Vec<std::uint64_t>(series) + (Vec<std::uint64_t>(shifted) << 52));
  return x < -708.0 ? Vec<double>{} : scaled;
}

// For positive, normal x.
EOC_INLINE Vec<double> log(Vec<double> x) {
  using Words = Vec<std::uint64_t>;
  constexpr std::uint64_t root_half = 0x3fe6a09e667f3bcd;
  constexpr std::uint64_t one = 0x3ff0000000000000;
  const Words moved = Words(x) + (one - root_half);
  const Vec<double> twos = Vec<double>(moved >> 52 | Words(splat(0x1p52))) - (0x1p52 + 1023);
  const auto mantissa = Vec<double>((moved & 0x000fffffffffffff) + root_half);
  const Vec<double> s = (mantissa - 1) / (mantissa + 1);
  Vec<double> series = splat(2.0 / 19);
#pragma GCC unroll 9
  for (int odd = 17; odd >= 1; odd -= 2) series = series * (s * s) + 2.0 / odd;
  return twos * kLn2High + (twos * kLn2Low + s * series);
}

}  // namespace
}  // namespace eoc
