#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "eoc/views.hpp"

namespace eoc {

// SplitMix64's finaliser: a good hash of one word.
constexpr std::uint64_t mix_bits(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

// SplitMix64. The standard distributions differ between libraries; a seed must not.
class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : state_(mix_bits(mix_bits(seed + kIncrement) + stream)) {}

  std::uint64_t bits() { return mix_bits(state_ += kIncrement); }
  Index below(Index bound) {
    return static_cast<Index>((static_cast<unsigned __int128>(bits()) * bound) >> 64);
  }
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  bool chance(double probability) { return uniform() < probability; }

  template <class T>
  void shuffle(std::span<T> items) {
    for (Index i = std::ssize(items); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

 private:
  static constexpr std::uint64_t kIncrement = 0x9e3779b97f4a7c15;
  std::uint64_t state_;
};

}  // namespace eoc
