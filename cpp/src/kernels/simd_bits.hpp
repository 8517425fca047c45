// Sums over the set bits of a mask.
#pragma once

#include "kernels/simd.hpp"

namespace eoc {
namespace {

// Adds to `sums`, in some lanes, values[i] for each set bit i of `bits`.
EOC_INLINE Vec<std::int64_t> add_selected(Vec<std::int64_t> sums, std::uint64_t bits,
                                          const std::int64_t* values) {
#if defined(EOC_TARGET_AVX512)
  __m512i halves[2] = {__m512i(sums), {}};
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) {
    halves[i % 2] = _mm512_mask_add_epi64(halves[i % 2], __mmask8(bits >> 8 * i), halves[i % 2],
                                          __m512i(load(values + 8 * i)));
  }
  return Vec<std::int64_t>(_mm512_add_epi64(halves[0], halves[1]));
#else
  constexpr int lanes = kLanes<std::int64_t>;
  static constexpr std::int64_t masks[16][4] = {
      {0, 0, 0, 0},   {-1, 0, 0, 0},   {0, -1, 0, 0},   {-1, -1, 0, 0},
      {0, 0, -1, 0},  {-1, 0, -1, 0},  {0, -1, -1, 0},  {-1, -1, -1, 0},
      {0, 0, 0, -1},  {-1, 0, 0, -1},  {0, -1, 0, -1},  {-1, -1, 0, -1},
      {0, 0, -1, -1}, {-1, 0, -1, -1}, {0, -1, -1, -1}, {-1, -1, -1, -1}};
#pragma GCC unroll 16
  for (int i = 0; i < 64; i += lanes) sums += load(values + i) & load(masks[bits >> i & 15]);
  return sums;
#endif
}

}  // namespace
}  // namespace eoc
