// Integer dot products. A 32-bit word packs four bytes or two shorts of one row.
#pragma once

#include "kernels/simd.hpp"

namespace eoc {
namespace {

using Words = Vec<std::int32_t>;

// Without a byte instruction, multiplying shorts is as fast as emulating one, and more precise.
constexpr bool kHasByteDot = kTarget == Isa::avx512 || kTarget == Isa::neon;
// VNNI wants one side unsigned.
constexpr int kQueryByteOffset = kTarget == Isa::avx512 ? 128 : 0;

// Hides a value from the optimiser. GCC otherwise regroups the operations that follow a loop of
// dot products in a way that leaves it copying the sums inside the loop.
EOC_INLINE Words opaque(Words value) {
#if defined(__x86_64__)
  asm("" : "+v"(value));
#endif
  return value;
}

template <int per_word>
EOC_INLINE Words add_dot(Words sum, Words query, Words row) {
  static_assert(per_word == 2 || kHasByteDot);
#if defined(EOC_TARGET_AVX512)
  // With the intrinsics, GCC 12 copies every accumulator on every step.
  if constexpr (per_word == 4) {
    asm("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(query), "v"(row));
  } else {
    asm("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(query), "v"(row));
  }
  return sum;
#elif defined(EOC_TARGET_AVX2)
  return sum + Words(_mm256_madd_epi16(__m256i(query), __m256i(row)));
#elif defined(__x86_64__)
  return sum + Words(_mm_madd_epi16(__m128i(query), __m128i(row)));
#elif defined(EOC_TARGET_NEON)
  if constexpr (per_word == 4) return vdotq_s32(sum, int8x16_t(query), int8x16_t(row));
  const auto a = int16x8_t(query), b = int16x8_t(row);
  return sum + vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b));
#else
  return sum + (query << 16 >> 16) * (row << 16 >> 16) + (query >> 16) * (row >> 16);
#endif
}

}  // namespace
}  // namespace eoc
