// The median over the members, for a vector of (sample, class) pairs at a time.
#pragma once

#include "kernels/simd.hpp"

namespace eoc {
namespace {

// Each lane of the tile gets the members' probabilities for one sample and class.
template <class Real>
EOC_INLINE void fill_tile(CubeView<const Real> cube, Index first, Index count, Real* tile) {
  constexpr int lanes = kLanes<Real>;
  const Index n_values = cube.samples * cube.members * cube.classes;
  Index sample = first / cube.classes;
  Index c = first % cube.classes;
  for (Index lane = 0; lane < count; lane += cube.classes - c, c = 0, ++sample) {
    const Index start = sample * cube.members * cube.classes + c - lane;
    if (start >= 0 && start + (cube.members - 1) * cube.classes + lanes <= n_values) {
      Vec<Real> numbers{};
      for (int i = 0; i < lanes; ++i) numbers[i] = static_cast<Real>(i);
      const auto fresh = numbers >= static_cast<Real>(lane);
      for (Index m = 0; m < cube.members; ++m) {
        const Vec<Real> values = load(cube.data + start + m * cube.classes);
        store(tile + m * lanes, fresh ? values : load(tile + m * lanes));
      }
      continue;
    }
    for (Index i = lane; i < min(count, lane + cube.classes - c); ++i) {
      for (Index m = 0; m < cube.members; ++m) {
        tile[m * lanes + i] = cube.data[start + m * cube.classes + i];
      }
    }
  }
}

// How each lane's values lie around its pivot.
template <class Real>
struct Split {
  using Counts = decltype(Vec<Real>{} < Vec<Real>{});
  Counts n_up_to{};
  Vec<Real> largest_up_to{};
  Vec<Real> least_above = splat<Real>(__builtin_inf());

  EOC_INLINE void add(Vec<Real> values, Vec<Real> pivot) {
    const Counts low = values <= pivot;
    n_up_to = low ? n_up_to + 1 : n_up_to;
    largest_up_to = low ? max(largest_up_to, values) : largest_up_to;
    least_above = low ? least_above : min(least_above, values);
  }
};

template <class Real>
EOC_INLINE Split<Real> split_at(const Real* tile, Index members, Vec<Real> pivot) {
  constexpr int lanes = kLanes<Real>;
  Split<Real> even, odd;
  for (Index m = 0; m + 1 < members; m += 2) {
    even.add(load(tile + m * lanes), pivot);
    odd.add(load(tile + (m + 1) * lanes), pivot);
  }
  if (members % 2) even.add(load(tile + (members - 1) * lanes), pivot);
  return {even.n_up_to + odd.n_up_to, max(even.largest_up_to, odd.largest_up_to),
          min(even.least_above, odd.least_above)};
}

// Narrows a range of values until it holds only the lower middle one. The pivot halves the range
// of bit patterns, so that probabilities of very different sizes take no longer.
template <class Real>
EOC_INLINE void middle_by_bisection(const Real* tile, Index members, Vec<Real>& below,
                                    Vec<Real>& above) {
  using Bits = typename Split<Real>::Counts;
  using Count = decltype([](Bits bits) { return bits[0]; }(Bits{}));
  const auto rank = static_cast<Count>((members + 1) / 2);
  Vec<Real> low{}, high = splat<Real>(__builtin_inf()), pivot{};
  for (Index m = 0; m < min<Index>(members, 32); ++m) pivot += load(tile + m * kLanes<Real>);
  pivot /= static_cast<Real>(min<Index>(members, 32));
  for (int pass = 0; pass < 8 * int{sizeof(Real)} + 2; ++pass) {
    const Split<Real> split = split_at(tile, members, pivot);
    const Bits enough = split.n_up_to >= rank;
    high = enough ? split.largest_up_to : split.n_up_to + 1 == rank ? split.least_above : high;
    low = enough ? (split.n_up_to == rank ? high : low) : split.least_above;
    if (lane_bits(low < high) == 0) break;
    const Bits floor = Bits(low > 0 ? low : Vec<Real>{});
    const auto by_bits = Vec<Real>(floor + ((Bits(high) - floor) >> 1));
    pivot = low < high ? (pass < 2 && low + high < 4 ? (low + high) / 2 : by_bits) : high;
  }
  below = above = high;
  if (members % 2 == 1) return;
  const Split<Real> split = split_at(tile, members, below);
  above = split.n_up_to > rank ? below : split.least_above;
}

template <class Real>
void median(CubeView<const Real> cube, Real* tile, double* scores) {
  constexpr Index lanes = kLanes<Real>;
  const Index n_scores = cube.samples * cube.classes;
  for (Index first = 0; first < n_scores; first += lanes) {
    const Index count = min(lanes, n_scores - first);
    fill_tile(cube, first, count, tile);
    Vec<Real> below, above;
    middle_by_bisection(tile, cube.members, below, above);
    for (Index i = 0; i < count; ++i) scores[first + i] = (double{below[i]} + above[i]) / 2;
  }
}

}  // namespace
}  // namespace eoc
