#include "kernels/fixed_rules.hpp"

#include "kernels/simd_math.hpp"
#include "kernels/simd_median.hpp"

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
  Doubles most{};
  EOC_INLINE void add(Doubles values, double) { most = max(most, values); }
  EOC_INLINE void settle() {}
  EOC_INLINE Doubles result() const { return most; }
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
  Vec<Real, kWidth> values{};
  if (available >= kWidth) {
    __builtin_memcpy(&values, from, sizeof values);
  } else {
    for (Index lane = 0; lane < available; ++lane) values[lane] = from[lane];
  }
  return __builtin_convertvector(values, Doubles);
}

// A strip is one vector of one sample's classes. Lanes past the last class hold junk, which the
// next strip's result overwrites.
struct Strip {
  Index input;
  Index output;
};

template <class Rule, int abreast, bool near_end, class Real>
EOC_INLINE void reduce_strips(CubeView<const Real> cube, const Strip* strips, const double* weights,
                              double* scores) {
  const Index n_values = cube.samples * cube.members * cube.classes;
  Rule states[abreast];
  for (Index first = 0; first < cube.members; first += kMembersPerSettling) {
    for (Index m = first; m < min(first + kMembersPerSettling, cube.members); ++m) {
#pragma GCC unroll 8
      for (int s = 0; s < abreast; ++s) {
        const Index at = strips[s].input + m * cube.classes;
        states[s].add(load_doubles(cube.data + at, near_end ? n_values - at : kWidth), weights[m]);
      }
    }
#pragma GCC unroll 8
    for (int s = 0; s < abreast; ++s) states[s].settle();
  }
#pragma GCC unroll 8
  for (int s = 0; s < abreast; ++s) {
    const Doubles result = states[s].result();
    const Index room = cube.samples * cube.classes - strips[s].output;
    if (!near_end || room >= kWidth) {
      store(scores + strips[s].output, result);
    } else {
      for (Index lane = 0; lane < room; ++lane) scores[strips[s].output + lane] = result[lane];
    }
  }
}

template <class Rule, class Real>
void reduce_with(CubeView<const Real> cube, const double* weights, double* scores) {
  constexpr int kAbreast = kVectorRegisters / 4;
  const Index n_scores = cube.samples * cube.classes;
  Strip strips[kAbreast];
  int waiting = 0;
  const auto finish_waiting = [&] {
    for (int s = 0; s < waiting; ++s)
      reduce_strips<Rule, 1, true>(cube, strips + s, weights, scores);
    waiting = 0;
  };
  for (Index sample = 0; sample < cube.samples; ++sample) {
    for (Index c = 0; c < cube.classes; c += kWidth) {
      const Strip strip{sample * cube.members * cube.classes + c, sample * cube.classes + c};
      strips[waiting++] = strip;
      if (strip.output + kWidth > n_scores) {
        finish_waiting();
      } else if (waiting == kAbreast) {
        reduce_strips<Rule, kAbreast, false>(cube, strips, weights, scores);
        waiting = 0;
      }
    }
  }
  finish_waiting();
}

template <class Real>
void reduce_members(FixedRule rule, CubeView<const Real> cube, const double* weights,
                    double* scores) {
  if (rule == FixedRule::sum) reduce_with<Sum>(cube, weights, scores);
  if (rule == FixedRule::product) reduce_with<LogProduct>(cube, weights, scores);
  if (rule == FixedRule::minimum) reduce_with<Minimum>(cube, weights, scores);
  if (rule == FixedRule::maximum) reduce_with<Maximum>(cube, weights, scores);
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
