#pragma once

#include "kernels/dispatch.hpp"

namespace eoc {

// Strings of `length` bits. Word w of string i is at words[w * stride + i], so that a vector holds
// one word of several strings. `stride` is a multiple of kStringsPerGroup; spare bits are 0.
struct BitStrings {
  std::uint64_t* words;
  Index count;
  Index length;
  Index stride;
};

inline constexpr Index kStringsPerGroup = 8;

struct PairDistances {
  Index least;
  Index total;
};

struct CodeBitKernels {
  // Copies the strings, flipping each bit with probability threshold / 2^32.
  void (*mutate)(BitStrings from, std::uint64_t* to, std::uint64_t threshold, std::uint64_t key);
  // Over all pairs, counting a string's complement as the same string if `fold`. May stop early,
  // with both results incomplete, once a pair is no further apart than `give_up_at`.
  PairDistances (*pair_distances)(BitStrings strings, bool fold, Index give_up_at);
  // The sum, over the strings, of ones times zeros.
  Index (*separated_pairs)(BitStrings strings);
  // `to` may have room for only the first few of the transposed strings.
  void (*transpose)(BitStrings from, BitStrings to);
};

}  // namespace eoc
