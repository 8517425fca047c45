#include "kernels/code_bits.hpp"

#include "kernels/simd.hpp"

namespace eoc {
namespace {

using Words = Vec<std::uint64_t>;
using Counts = Vec<std::int64_t>;
constexpr int kWordLanes = kLanes<std::uint64_t>;

EOC_INLINE Counts lane_numbers() {
  Counts numbers{};
  for (int lane = 0; lane < kWordLanes; ++lane) numbers[lane] = lane;
  return numbers;
}

// A xorshift128+ generator in each lane, which needs no 64-bit multiplications once seeded. Each
// lane has its own place in SplitMix64's sequence, so that no draw depends on the vector's width.
class LaneRandom {
 public:
  EOC_INLINE explicit LaneRandom(Words place) : older_(seed(place)), newer_(seed(place + 1)) {}

  EOC_INLINE Words bits() {
    const Words sum = older_ + newer_;
    const Words x = older_ ^ older_ << 23;
    older_ = newer_;
    newer_ ^= x ^ x >> 18 ^ newer_ >> 5;
    return sum;
  }

 private:
  EOC_INLINE static Words seed(Words place) {
    Words x = place * 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
  }

  Words older_;
  Words newer_;
};

// Compares a random fraction with the threshold at every bit at once, digit by digit. Each digit
// settles half of the bits that are still open.
EOC_INLINE Words draw_flips(Words open, std::uint64_t threshold, LaneRandom random) {
  if (threshold >> 32) return open;
  Words flips{};
  for (int digit = 31; digit >= 0 && lane_bits(open != 0);) {
#pragma GCC unroll 4
    for (int step = 0; step < 4; ++step, --digit) {
      const Words settled = open & random.bits();
      flips |= settled & (0 - (threshold >> digit & 1));
      open ^= settled;
    }
  }
  return flips;
}

void mutate(BitStrings from, std::uint64_t* to, std::uint64_t threshold, std::uint64_t key) {
  for (Index w = 0; w * 64 < from.length; ++w) {
    const std::uint64_t in_use = ~std::uint64_t{0} >> max<Index>(0, 64 * (w + 1) - from.length);
    for (Index i = 0; i < from.stride; i += kWordLanes) {
      const Index at = w * from.stride + i;
      const Words open = Words(lane_numbers() + i < from.count) & in_use;
      const LaneRandom random(Words(lane_numbers() + at) * 2 + key);
      store(to + at, load(from.words + at) ^ draw_flips(open, threshold, random));
    }
  }
}

template <bool fold>
PairDistances measure_pairs(BitStrings strings, Index give_up_at) {
  const Index n_words = ceil_div(strings.length, 64);
  const Counts length = splat<std::int64_t>(strings.length);
  Counts least = length;
  Counts total{};
  for (Index first = 0; first < strings.count; first += kWordLanes) {
    const Counts numbers = lane_numbers() + first;
    const std::uint64_t* group = strings.words + first;
    for (Index other = first + 1; other < strings.count; ++other) {
      Counts distance = Counts(popcount(load(group) ^ strings.words[other]));
      for (Index w = 1, at = strings.stride; w < n_words; ++w, at += strings.stride) {
        distance += Counts(popcount(load(group + at) ^ strings.words[at + other]));
      }
      if (fold) distance = min(distance, length - distance);
      least = numbers < other ? min(least, distance) : least;
      total = numbers < other ? total + distance : total;
      if (other % 16 == 0 && lane_bits(least <= give_up_at)) return {min_lane(least), 0};
    }
  }
  return {min_lane(least), sum_lanes(total)};
}

PairDistances pair_distances(BitStrings strings, bool fold, Index give_up_at) {
  return fold ? measure_pairs<true>(strings, give_up_at)
              : measure_pairs<false>(strings, give_up_at);
}

Index separated_pairs(BitStrings strings) {
  Counts total{};
  for (Index first = 0; first < strings.count; first += kWordLanes) {
    Counts ones{};
    for (Index w = 0; w * 64 < strings.length; ++w) {
      ones += Counts(popcount(load(strings.words + w * strings.stride + first)));
    }
    total += ones * (strings.length - ones);
  }
  return sum_lanes(total);
}

void transpose(BitStrings from, BitStrings to) {
  for (Index w = 0; w * 64 < to.length; ++w) {
    for (Index first = 0; first < to.count; first += kWordLanes) {
      const std::uint64_t* sources = from.words + first / 64 * from.stride + w * 64;
      const Words wanted = splat<std::uint64_t>(1) << Words(lane_numbers() + first % 64);
      Words gathered{};
      for (Index i = min<Index>(64, to.length - w * 64) - 1; i >= 0; --i) {
        gathered = gathered + gathered - Words((sources[i] & wanted) != 0);
      }
      store(to.words + w * to.stride + first, gathered);
    }
  }
}

constexpr CodeBitKernels kTable{mutate, pair_distances, separated_pairs, transpose};

}  // namespace

template <>
const CodeBitKernels& compiled_kernels<CodeBitKernels, kTarget>() {
  return kTable;
}

}  // namespace eoc
