// Integer dot products. A 32-bit word packs four bytes or two shorts of one row.
//
// A score starts as `start(bias)` and takes one `add` for each word. `total` turns it into a value
// that orders as scores do, and `score` turns that value into the score.
#pragma once

#include "kernels/scan.hpp"
#include "kernels/simd.hpp"

namespace eoc {
namespace {

using Words = Vec<std::int32_t>;

// Hides a value from the optimiser. GCC otherwise regroups the operations that follow a loop of
// dot products in a way that leaves it copying the sums inside the loop.
EOC_INLINE Words opaque(Words value) {
#if defined(__x86_64__)
  asm("" : "+v"(value));
#endif
  return value;
}

// On x86 `add` is assembly, since with the intrinsics GCC 12 copies every sum on every step.
struct WordSums {
  static std::int32_t start(std::int32_t bias) { return bias; }
  EOC_INLINE static Words join(Words a, Words b) { return a + b; }
  EOC_INLINE static Words total(Words sum) { return sum; }
  EOC_INLINE static Words score(Words total) { return total; }
};

struct ShortDot : WordSums {
  static constexpr ScanFormat kFormat{Precision::fine, 2, 32767, 0, 32000, 32000};

  EOC_INLINE static Words add(Words sum, Words query, Words row) {
#if defined(EOC_TARGET_AVX512)
    asm("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(query), "v"(row));
    return sum;
#elif defined(EOC_TARGET_AVX2)
    Words product;
    asm("vpmaddwd %3, %2, %1; vpaddd %1, %0, %0"
        : "+x"(sum), "=&x"(product)
        : "x"(query), "x"(row));
    return sum;
#elif defined(__x86_64__)
    return sum + Words(_mm_madd_epi16(__m128i(query), __m128i(row)));
#elif defined(EOC_TARGET_NEON)
    const auto a = int16x8_t(query), b = int16x8_t(row);
    return sum + vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b));
#else
    return sum + (query << 16 >> 16) * (row << 16 >> 16) + (query >> 16) * (row >> 16);
#endif
  }
};

#if defined(EOC_TARGET_AVX512)
struct ByteDot : WordSums {
  // VNNI wants one side unsigned.
  static constexpr ScanFormat kFormat{Precision::medium, 4, 127, 128, 32000, 32000};

  EOC_INLINE static Words add(Words sum, Words query, Words row) {
    asm("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(query), "v"(row));
    return sum;
  }
};
#elif defined(EOC_TARGET_NEON)
struct ByteDot : WordSums {
  static constexpr ScanFormat kFormat{Precision::medium, 4, 127, 0, 32000, 32000};

  EOC_INLINE static Words add(Words sum, Words query, Words row) {
    return vdotq_s32(sum, int8x16_t(query), int8x16_t(row));
  }
};
#elif defined(EOC_TARGET_AVX2)
// Widening each byte product would cost all that bytes gain, so sums wrap around in 16 bits.
// A score lies within query_radius * row_radius of -row_radius^2 / 2, and so comes out right.
struct ByteDot {
  static constexpr ScanFormat kFormat{Precision::coarse, 4, 90, 90, 165, 198};
  static constexpr int kMiddle = -kFormat.row_radius * kFormat.row_radius / 2;
  static_assert(kFormat.row_radius * kFormat.query_radius + 2 < INT16_MAX);
  static_assert(2 * (kFormat.largest_value + kFormat.query_offset) * kFormat.largest_value <=
                    INT16_MAX,
                "maddubs would saturate");

  static std::int32_t start(std::int32_t bias) { return (bias - kMiddle) << 16; }
  EOC_INLINE static Words join(Words a, Words b) {
    return Words(_mm256_add_epi16(__m256i(a), __m256i(b)));
  }
  EOC_INLINE static Words add(Words sum, Words query, Words row) {
    Words product;
    asm("vpmaddubsw %3, %2, %1; vpaddw %1, %0, %0"
        : "+x"(sum), "=&x"(product)
        : "x"(query), "x"(row));
    return sum;
  }
  EOC_INLINE static Words total(Words sum) { return join(sum, sum << 16); }
  EOC_INLINE static Words score(Words total) {
    return total == kNoScore ? total : (total >> 16) + kMiddle;
  }
};
#else
using ByteDot = ShortDot;
#endif

}  // namespace
}  // namespace eoc
