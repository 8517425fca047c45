// Vectors of the target's width, and the few operations that the compiler's vector extensions
// lack. For the .cpp files of this folder only.
#pragma once

#include <cstdint>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include "kernels/dispatch.hpp"

namespace eoc {
namespace {

#if defined(EOC_TARGET_AVX512)
constexpr Isa kTarget = Isa::avx512;
constexpr int kVectorBytes = 64;
#elif defined(EOC_TARGET_AVX2)
constexpr Isa kTarget = Isa::avx2;
constexpr int kVectorBytes = 32;
#elif defined(EOC_TARGET_NEON)
constexpr Isa kTarget = Isa::neon;
constexpr int kVectorBytes = 16;
#else
constexpr Isa kTarget = Isa::baseline;
constexpr int kVectorBytes = 16;
#endif

[[maybe_unused]] constexpr int kVectorRegisters =
    kTarget == Isa::avx512 || kTarget == Isa::neon ? 32 : 16;

template <class T, int lanes>
struct VectorOf {
  typedef T type __attribute__((vector_size(lanes * sizeof(T))));
};

template <class T>
constexpr int kLanes = kVectorBytes / sizeof(T);

template <class T, int lanes = kLanes<T>>
using Vec = typename VectorOf<T, lanes>::type;

template <class T>
EOC_INLINE Vec<T> load(const T* from) {
  Vec<T> v;
  __builtin_memcpy(&v, from, sizeof v);
  return v;
}

template <class T, class V>
EOC_INLINE void store(T* to, V v) {
  __builtin_memcpy(to, &v, sizeof v);
}

// Subtracting zero, unlike adding it, changes no value and so compiles to nothing.
template <class T>
EOC_INLINE Vec<T> splat(T value) {
  return value - Vec<T>{};
}

// For scalars and vectors alike.
template <class V>
EOC_INLINE V min(V a, V b) {
  return a < b ? a : b;
}

template <class V>
EOC_INLINE V max(V a, V b) {
  return a > b ? a : b;
}

// Folds the lanes by halves. The order, and so a float sum's rounding, depends on the target.
template <class V, class Combine>
EOC_INLINE auto reduce(V v, Combine combine) {
  using T = decltype([](V lanes) { return lanes[0]; }(v));
  constexpr int lanes = sizeof(V) / sizeof(T);
  if constexpr (lanes == 2) {
    return static_cast<T>(combine(v[0], v[1]));
  } else {
    Vec<T, lanes / 2> halves[2];
    __builtin_memcpy(halves, &v, sizeof v);
    return reduce(combine(halves[0], halves[1]), combine);
  }
}

template <class V>
EOC_INLINE auto sum_lanes(V v) {
  return reduce(v, [](auto a, auto b) { return a + b; });
}

template <class V>
EOC_INLINE auto max_lane(V v) {
  return reduce(v, [](auto a, auto b) { return max(a, b); });
}

template <class V>
EOC_INLINE auto min_lane(V v) {
  return reduce(v, [](auto a, auto b) { return min(a, b); });
}

// Bit i is set where lane i of a comparison's result is true.
template <class Mask>
EOC_INLINE std::uint64_t lane_bits(Mask mask) {
  constexpr int size = sizeof(mask[0]);
#if defined(EOC_TARGET_AVX512)
  if constexpr (size == 1) return _mm512_movepi8_mask(__m512i(mask));
  if constexpr (size == 2) return _mm512_movepi16_mask(__m512i(mask));
  if constexpr (size == 4) return _mm512_movepi32_mask(__m512i(mask));
  if constexpr (size == 8) return _mm512_movepi64_mask(__m512i(mask));
#elif defined(EOC_TARGET_AVX2)
  if constexpr (size == 1) return std::uint32_t(_mm256_movemask_epi8(__m256i(mask)));
  if constexpr (size == 2) {
    return _mm_movemask_epi8(_mm_packs_epi16(_mm256_castsi256_si128(__m256i(mask)),
                                             _mm256_extracti128_si256(__m256i(mask), 1)));
  }
  if constexpr (size == 4) return _mm256_movemask_ps(__m256(mask));
  if constexpr (size == 8) return _mm256_movemask_pd(__m256d(mask));
#elif defined(__x86_64__)
  if constexpr (size == 1) return _mm_movemask_epi8(__m128i(mask));
  if constexpr (size == 2) return _mm_movemask_epi8(_mm_packs_epi16(__m128i(mask), __m128i{}));
  if constexpr (size == 4) return _mm_movemask_ps(__m128(mask));
  if constexpr (size == 8) return _mm_movemask_pd(__m128d(mask));
#elif defined(EOC_TARGET_NEON)
  if constexpr (size == 1) {
    const uint8x16_t bits =
        uint8x16_t(mask) & uint8x16_t{1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    return vaddv_u8(vget_low_u8(bits)) | vaddv_u8(vget_high_u8(bits)) << 8;
  }
  if constexpr (size == 2) {
    return vaddvq_u16(uint16x8_t(mask) & uint16x8_t{1, 2, 4, 8, 16, 32, 64, 128});
  }
  if constexpr (size == 4) return vaddvq_u32(uint32x4_t(mask) & uint32x4_t{1, 2, 4, 8});
  if constexpr (size == 8) return vaddvq_u64(uint64x2_t(mask) & uint64x2_t{1, 2});
#else
  std::uint64_t bits = 0;
  for (int i = 0; i < kVectorBytes / size; ++i) bits |= std::uint64_t(mask[i] & 1) << i;
  return bits;
#endif
}

// The set bits of each 64-bit lane.
EOC_INLINE Vec<std::uint64_t> popcount(Vec<std::uint64_t> v) {
  using Words = Vec<std::uint64_t>;
#if defined(EOC_TARGET_AVX512)
  return Words(_mm512_popcnt_epi64(__m512i(v)));
#elif defined(EOC_TARGET_AVX2)
  const __m256i counts =
      _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
  const __m256i low = _mm256_shuffle_epi8(counts, __m256i(v & 0x0f0f0f0f0f0f0f0f));
  const __m256i high = _mm256_shuffle_epi8(counts, __m256i(v >> 4 & 0x0f0f0f0f0f0f0f0f));
  return Words(_mm256_sad_epu8(_mm256_add_epi8(low, high), __m256i{}));
#elif defined(EOC_TARGET_NEON)
  return Words(vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(vcntq_u8(uint8x16_t(v))))));
#else
  v -= v >> 1 & 0x5555555555555555;
  v = (v & 0x3333333333333333) + (v >> 2 & 0x3333333333333333);
  v = (v + (v >> 4)) & 0x0f0f0f0f0f0f0f0f;
  v += v >> 8;
  v += v >> 16;
  return Words((v + (v >> 32)) & 0x7f);
#endif
}

// a * b + c, fused where the target can. Rounding therefore depends on the target.
EOC_INLINE Vec<float> multiply_add(Vec<float> a, Vec<float> b, Vec<float> c) {
#if defined(EOC_TARGET_AVX512)
  return _mm512_fmadd_ps(a, b, c);
#elif defined(EOC_TARGET_AVX2)
  return _mm256_fmadd_ps(a, b, c);
#elif defined(EOC_TARGET_NEON)
  return vfmaq_f32(c, a, b);
#else
  return a * b + c;
#endif
}

EOC_INLINE Vec<double> multiply_add(Vec<double> a, Vec<double> b, Vec<double> c) {
#if defined(EOC_TARGET_AVX512)
  return _mm512_fmadd_pd(a, b, c);
#elif defined(EOC_TARGET_AVX2)
  return _mm256_fmadd_pd(a, b, c);
#elif defined(EOC_TARGET_NEON)
  return vfmaq_f64(c, a, b);
#else
  return a * b + c;
#endif
}

}  // namespace
}  // namespace eoc
