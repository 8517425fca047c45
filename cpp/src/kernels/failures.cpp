#include "kernels/failures.hpp"

#include "kernels/simd_bits.hpp"

namespace eoc {
namespace {

using Words = Vec<std::uint64_t>;
using Weights = Vec<std::int64_t>;
using Codes = Vec<ClassCode>;
constexpr int kWords = kLanes<std::uint64_t>;
constexpr int kCodes = kLanes<ClassCode>;

// Whether vectors can be read from the start of each row before `end` without leaving the table.
bool can_overread(VoteView votes, Index end) {
  return (end - 1) * votes.cols + round_up(votes.cols, kCodes) <= votes.size();
}

// Sets the bits where is_set(vote, sample) holds. That takes a vector of votes as well as one.
template <class IsSet>
void pack_where(VoteView votes, IsSet is_set, IndexRange samples, MatrixView<std::uint64_t> bits) {
  Index first = samples.begin;
  for (; first + 16 <= samples.end && can_overread(votes, first + 16); first += 16) {
    for (Index member = 0; member < votes.cols; member += kCodes) {
      Codes found{};
#pragma GCC unroll 16
      for (int i = 0; i < 16; ++i) {
        found = is_set(load(votes.row(first + i) + member), first + i)
                    ? found | splat(ClassCode(1 << i))
                    : found;
      }
      ClassCode pieces[kCodes];
      store(pieces, found);
      auto* out = reinterpret_cast<std::byte*>(bits.row(member)) + first / 8;
      const Index n = min<Index>(kCodes, votes.cols - member);
      for (Index m = 0; m < n; ++m) store(out + m * bits.cols * 8, pieces[m]);
    }
  }
  for (Index sample = first; sample < samples.end; ++sample) {
    for (Index member = 0; member < votes.cols; ++member) {
      bits(member, sample / 64) |= std::uint64_t{is_set(votes(sample, member), sample)}
                                   << sample % 64;
    }
  }
}

void pack(VoteView votes, const ClassCode* y, IndexRange samples, MatrixView<std::uint64_t> bits) {
  pack_where(votes, [=](auto vote, Index sample) { return vote != y[sample]; }, samples, bits);
}

void pack_digit(VoteView votes, Index digit, IndexRange samples, MatrixView<std::uint64_t> bits) {
  const auto mask = ClassCode(1 << digit);
  pack_where(votes, [=](auto vote, Index) { return (vote & mask) != 0; }, samples, bits);
}

void add_to_histogram(VoteView votes, const ClassCode* y, const std::int64_t* fixed_weights,
                      IndexRange samples, std::int64_t* histogram) {
  const Index whole = (votes.cols - 1) / kCodes * kCodes;
  const std::uint64_t tail = (std::uint64_t{1} << (votes.cols - whole)) - 1;
  for (Index sample = samples.begin; sample < samples.end; ++sample) {
    const ClassCode* row = votes.row(sample);
    Index failures = 0;
    if (can_overread(votes, sample + 1)) {
      for (Index member = 0; member < whole; member += kCodes) {
        failures += __builtin_popcountll(lane_bits(load(row + member) != y[sample]));
      }
      failures += __builtin_popcountll(lane_bits(load(row + whole) != y[sample]) & tail);
    } else {
      for (Index member = 0; member < votes.cols; ++member) failures += row[member] != y[sample];
    }
    histogram[failures] += fixed_weights ? fixed_weights[sample] : 1;
  }
}

// The weight of the bits of a vector that was read at `word`, spread over the lanes.
EOC_INLINE Weights weight_of(Words bits, const std::int64_t* fixed_weights, Index word) {
  if (fixed_weights == nullptr) return Weights(popcount(bits));
  std::uint64_t words[kWords];
  store(words, bits);
  Weights sums{};
  for (int i = 0; i < kWords; ++i)
    sums = add_selected(sums, words[i], fixed_weights + (word + i) * 64);
  return sums;
}

std::int64_t weight(const std::uint64_t* bits, Index n_words, const std::int64_t* fixed_weights) {
  Weights sums{};
  if (fixed_weights == nullptr) {
    for (Index w = 0; w < n_words; w += kWords) sums += Weights(popcount(load(bits + w)));
  } else {
    for (Index w = 0; w < n_words; ++w) sums = add_selected(sums, bits[w], fixed_weights + w * 64);
  }
  return sum_lanes(sums);
}

// Calls add(left, right, word, sums) for each vector of words, on the rows of a tile of pairs.
template <int height, int width, class Add>
void add_tiles(FailureWords part, IndexRange rows, IndexRange cols, MatrixView<std::int64_t> out,
               Add add) {
  for (Index i = rows.begin; i < rows.end; i += height) {
    for (Index j = cols.begin; j < min(cols.end, i + height); j += width) {
      const std::uint64_t *left[height], *right[width];
      for (int r = 0; r < height; ++r) left[r] = part.bits.row(min(i + r, rows.end - 1));
      for (int c = 0; c < width; ++c) right[c] = part.bits.row(min(j + c, cols.end - 1));
      Weights sums[height * width] = {};
      for (Index w = part.words.begin; w < part.words.end; w += kWords) add(left, right, w, sums);
#pragma GCC unroll 16
      for (int k = 0; k < height * width; ++k) {
        if (i + k / width < rows.end && j + k % width < cols.end) {
          out(i - rows.begin + k / width, j - cols.begin + k % width) += sum_lanes(sums[k]);
        }
      }
    }
  }
}

// For each word, tabulates the weight that each sample gives `width` vectors of columns. A row then
// adds up the entries of the samples on which it fails.
void add_weighted(FailureWords part, IndexRange rows, IndexRange cols,
                  MatrixView<std::int64_t> out) {
  constexpr int width = 8;
  for (Index j = cols.begin; j < cols.end; j += width * kWords) {
    const Index n_cols = min<Index>(width * kWords, cols.end - j);
    Weights totals[kPairBlockRows][width] = {}, table[64][width];
    for (Index w = part.words.begin; w < part.words.end; ++w) {
      std::uint64_t words[width * kWords] = {};
      for (Index c = 0; c < n_cols; ++c) words[c] = part.bits(j + c, w);
      for (int s = 0; s < 64; ++s) {
        const Weights weight = splat(part.fixed_weights[w * 64 + s]);
#pragma GCC unroll 8
        for (int v = 0; v < width; ++v)
          table[s][v] = Weights(load(words + v * kWords) << (63 - s)) < 0 ? weight : Weights{};
      }
      for (Index i = max(rows.begin, j + 1); i < rows.end; ++i) {
        Weights sums[width];
#pragma GCC unroll 8
        for (int v = 0; v < width; ++v) sums[v] = totals[i - rows.begin][v];
        for (std::uint64_t rest = part.bits(i, w); rest != 0; rest &= rest - 1) {
#pragma GCC unroll 8
          for (int v = 0; v < width; ++v) sums[v] += table[__builtin_ctzll(rest)][v];
        }
#pragma GCC unroll 8
        for (int v = 0; v < width; ++v) totals[i - rows.begin][v] = sums[v];
      }
    }
    for (Index i = 0; i < out.rows; ++i) {
      for (Index c = 0; c < n_cols; ++c)
        out(i, j - cols.begin + c) += totals[i][c / kWords][c % kWords];
    }
  }
}

void add_double_faults(FailureWords part, IndexRange rows, IndexRange cols,
                       MatrixView<std::int64_t> out) {
  constexpr int side = kVectorRegisters == 32 ? 4 : 2;
  if (part.fixed_weights != nullptr) return add_weighted(part, rows, cols, out);
  add_tiles<side, side>(part, rows, cols, out, [](auto& left, auto& right, Index w, auto& sums) {
#pragma GCC unroll 16
    for (int k = 0; k < side * side; ++k) {
      sums[k] += Weights(popcount(load(left[k / side] + w) & load(right[k % side] + w)));
    }
  });
}

void add_disagreements(LabelWords part, IndexRange rows, IndexRange cols,
                       MatrixView<std::int64_t> out) {
  constexpr int height = kVectorRegisters / 8, n_pairs = 2 * height;
  add_tiles<height, 2>(part, rows, cols, out, [=](auto& left, auto& right, Index w, auto& sums) {
    Words differing[n_pairs] = {};
    for (Index digit = 0, at = w; digit < part.n_digits; ++digit, at += part.bits.size()) {
#pragma GCC unroll 8
      for (int k = 0; k < n_pairs; ++k)
        differing[k] |= load(left[k / 2] + at) ^ load(right[k % 2] + at);
    }
#pragma GCC unroll 8
    for (int k = 0; k < n_pairs; ++k) sums[k] += weight_of(differing[k], part.fixed_weights, w);
  });
}

// Each member's row is read `width` vectors at a time, and what is left with half as many.
template <int width>
std::int64_t any_failure(FailureWords part, const Index* members, Index n) {
  Weights sums{};
  for (Index& w = part.words.begin; w + width * kWords <= part.words.end; w += width * kWords) {
    Words any[width] = {};
    for (Index i = 0; i < n; ++i) {
      const std::uint64_t* row = part.bits.row(members[i]) + w;
      for (int v = 0; v < width; ++v) any[v] |= load(row + v * kWords);
    }
    for (int v = 0; v < width; ++v) sums += weight_of(any[v], part.fixed_weights, w + v * kWords);
  }
  if constexpr (width > 1) return sum_lanes(sums) + any_failure<width / 2>(part, members, n);
  return sum_lanes(sums);
}

// Adds a and b to one binary digit of each sample's count, and returns the carry.
EOC_INLINE Words add_digits(Words& digit, Words a, Words b) {
  const Words carry = (a & b) | (digit & (a ^ b));
  digit ^= a ^ b;
  return carry;
}

// Counts in bit-sliced form: digits[d] holds binary digit d of each sample's failures.
template <int n_digits>
std::int64_t sum_minority(FailureWords part, const Index* members, Index n) {
  if constexpr (n_digits < 16) {
    if (n >> n_digits) return sum_minority<2 * n_digits>(part, members, n);
  }
  Weights sums{};
  for (Index w = part.words.begin; w < part.words.end; w += kWords) {
    const auto row = [&](Index i) { return i < n ? load(part.bits.row(members[i]) + w) : Words{}; };
    Words digits[n_digits] = {};
    for (Index i = 0; i < n; i += 4) {
      const Words first = add_digits(digits[0], row(i), row(i + 1));
      Words carry = add_digits(digits[1], first, add_digits(digits[0], row(i + 2), row(i + 3)));
#pragma GCC unroll 16
      for (int d = 2; d < n_digits; ++d) carry = add_digits(digits[d], carry, Words{});
    }
    Words majority_fails{};
#pragma GCC unroll 16
    for (int d = 0; d < n_digits; ++d) {
      majority_fails = n / 2 >> d & 1 ? majority_fails & digits[d] : majority_fails | digits[d];
    }
    // Where most fail, n - f is the complement of f less that of n.
    sums -= weight_of(majority_fails, part.fixed_weights, w) * ((Index{1} << n_digits) - 1 - n);
#pragma GCC unroll 16
    for (int d = 0; d < n_digits; ++d)
      sums += weight_of(digits[d] ^ majority_fails, part.fixed_weights, w) << d;
  }
  return sum_lanes(sums);
}

}  // namespace

template <>
const FailureKernels& compiled_kernels<FailureKernels, kTarget>() {
  static constexpr FailureKernels table{pack,           pack_digit,        add_to_histogram,
                                        weight,         add_double_faults, add_disagreements,
                                        any_failure<4>, sum_minority<2>};
  return table;
}

}  // namespace eoc
