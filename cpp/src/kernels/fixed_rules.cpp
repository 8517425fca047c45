#include "kernels/fixed_rules.hpp"

#include "kernels/simd_math.hpp"
#include "kernels/simd_median.hpp"
#include "kernels/simd_widen.hpp"

namespace eoc {
namespace {

using fusion::FixedRule;
using Doubles = Vec<double>;
using Words = Vec<std::uint64_t>;
constexpr int kWidth = kLanes<double>;

struct Sum {
  Doubles total{};
  EOC_INLINE void add(Doubles values, double weight) { total += values * weight; }
  EOC_INLINE void settle() {}
  EOC_INLINE Doubles result() const { return total; }
};

struct Minimum {
  Doubles least = splat(__DBL_MAX__);
  EOC_INLINE void add(Doubles values, double) { least = min(least, values); }
  EOC_INLINE void settle() {}
  EOC_INLINE Doubles result() const { return least; }
};

struct Maximum {
  Doubles largest{};
  EOC_INLINE void add(Doubles values, double) { largest = max(largest, values); }
  EOC_INLINE void settle() {}
  EOC_INLINE Doubles result() const { return largest; }
};

// Multiplies mantissas and adds exponents, so that one logarithm at the end is enough.
struct LogProduct {
  Doubles mantissa = splat(1.0);
  Words twos{};

  EOC_INLINE Doubles split(Doubles values) {
    twos += (Words(values) >> 52) - 1023;
    return Doubles((Words(values) & 0x000fffffffffffff) | Words(splat(1.0)));
  }
  EOC_INLINE void add(Doubles values, double) {
    mantissa *= split(max(values, splat(fusion::kProductFloor)));
  }
  EOC_INLINE void settle() { mantissa = split(mantissa); }
  EOC_INLINE Doubles result() const {
    const Doubles exponent = Doubles(twos + Words(splat(kRoundingShift))) - kRoundingShift;
    return exponent * kLn2High + (exponent * kLn2Low + log(mantissa));
  }
};

// Fewer mantissas than this cannot overflow a double.
constexpr Index kMembersPerSettling = 512;

template <class Real>
EOC_INLINE Doubles load_doubles(const Real* from, Index available) {
  if (available >= kWidth) return load_as_doubles(from);
  Doubles values{};
  for (Index lane = 0; lane < available; ++lane) values[lane] = from[lane];
  return values;
}

// A strip is one vector of one sample's classes. Lanes past the last class hold junk, which the
// next strip's result overwrites.
struct Strip {
  Index input;
  Index output;
};

constexpr int kAbreast = kVectorRegisters / 4;

template <class Rule, bool near_end, class Real>
EOC_INLINE void reduce_strips(CubeView<const Real> cube, Index readable, const Strip* strips,
                              const double* weights, double* scores) {
  Rule states[kAbreast];
  for (Index first = 0; first < cube.members; first += kMembersPerSettling) {
    for (Index m = first; m < min(first + kMembersPerSettling, cube.members); ++m) {
#pragma GCC unroll 8
      for (int s = 0; s < kAbreast; ++s) {
        const Index at = strips[s].input + m * cube.classes;
        states[s].add(load_doubles(cube.data + at, near_end ? readable - at : kWidth), weights[m]);
      }
    }
#pragma GCC unroll 8
    for (int s = 0; s < kAbreast; ++s) states[s].settle();
  }
#pragma GCC unroll 8
  for (int s = 0; s < kAbreast; ++s) store(scores + strips[s].output, states[s].result());
}

template <class Rule, class Real>
void reduce_with(CubeView<const Real> cube, Index readable, const double* weights, double* scores) {
  const Index width = cube.members * cube.classes;
  for (Index sample = 0, c = 0; sample < cube.samples;) {
    Strip strips[kAbreast];
#pragma GCC unroll 8
    for (int s = 0; s < kAbreast; ++s) {
      // The last strip is repeated to fill the last set.
      strips[s] = s > 0 && sample >= cube.samples
                      ? strips[s - 1]
                      : Strip{sample * width + c, sample * cube.classes + c};
      if ((c += kWidth) >= cube.classes) c = 0, ++sample;
    }
    if (strips[kAbreast - 1].input + width - cube.classes + kWidth <= readable) {
      reduce_strips<Rule, false>(cube, readable, strips, weights, scores);
    } else {
      reduce_strips<Rule, true>(cube, readable, strips, weights, scores);
    }
  }
}

template <class Real>
void reduce_members(FixedRule rule, CubeView<const Real> cube, Index readable,
                    const double* weights, double* scores) {
  if (rule == FixedRule::sum) reduce_with<Sum>(cube, readable, weights, scores);
  if (rule == FixedRule::product) reduce_with<LogProduct>(cube, readable, weights, scores);
  if (rule == FixedRule::minimum) reduce_with<Minimum>(cube, readable, weights, scores);
  if (rule == FixedRule::maximum) reduce_with<Maximum>(cube, readable, weights, scores);
}

template <class Real>
constexpr FixedRuleKernels<Real> kTable{reduce_members<Real>, median<Real>};

}  // namespace

template <>
const FixedRuleKernels<float>& compiled_kernels<FixedRuleKernels<float>, kTarget>() {
  return kTable<float>;
}

template <>
const FixedRuleKernels<double>& compiled_kernels<FixedRuleKernels<double>, kTarget>() {
  return kTable<double>;
}

}  // namespace eoc
