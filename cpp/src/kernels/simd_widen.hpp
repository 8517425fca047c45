// Reading floats as doubles. GCC splits __builtin_convertvector into halves, so x86 is spelled out.
#pragma once

#include "kernels/simd.hpp"

namespace eoc {
namespace {

EOC_INLINE Vec<double> load_as_doubles(const double* from) { return load(from); }

EOC_INLINE Vec<double> load_as_doubles(const float* from) {
#if defined(EOC_TARGET_AVX512)
  return _mm512_maskz_cvtps_pd(0xff, _mm256_loadu_ps(from));
#elif defined(EOC_TARGET_AVX2)
  return _mm256_cvtps_pd(_mm_loadu_ps(from));
#else
  Vec<float, kLanes<double> > narrow;
  __builtin_memcpy(&narrow, from, sizeof narrow);
  return __builtin_convertvector(narrow, Vec<double>);
#endif
}

}  // namespace
}  // namespace eoc
