#include "kernels/few_classes.hpp"

#include "kernels/simd_votes.hpp"

namespace eoc {
namespace {

// A `fixed` number of classes, if not 0, lets their loop unroll.
template <int fixed>
void plurality_among(VoteView votes, const Index* listed, Index n, Index n_classes,
                     ClassCode* labels, double* shares) {
  const Index classes = fixed > 0 ? fixed : n_classes;
  for (Index i = 0; i < n; ++i) {
    const Index r = listed != nullptr ? listed[i] : i;
    // A key is a count with the class's complement below it, so the largest names the winner.
    Index rest = votes.cols, best_key = 0;
    for (Index c = classes - 1; c >= 0; --c) {
      const Index count = c > 0 ? count_matches(votes, r, static_cast<ClassCode>(c)) : rest;
      rest -= count;
      best_key = max(best_key, count << 16 | (kMaxClasses - c));
      if (shares != nullptr) shares[r * classes + c] = double(count) / votes.cols;
    }
    if (labels != nullptr) labels[r] = static_cast<ClassCode>(~best_key);
  }
}

// With two classes a vote is a bit, and a short row's count is that of one unaligned word.
constexpr Index kMostPackedVotes = 57;

void label_by_bits(VoteView votes, Index n, ClassCode* labels) {
  constexpr int lanes = kLanes<ClassCode>;
  constexpr Index kRows = 512;
  const std::uint64_t in_row = (std::uint64_t{1} << votes.cols) - 1;
  for (Index first = 0; first < n; first += kRows) {
    const Index n_rows = min(kRows, n - first), n_votes = n_rows * votes.cols;
    const ClassCode* from = votes.row(first);
    std::uint8_t bits[kRows * kMostPackedVotes / 8 + 16];
    Index at = 0;
    for (; at + lanes <= n_votes; at += lanes)
      store(bits + at / 8, lane_bits(load(from + at) == 1));
    std::uint64_t tail[2] = {};
    for (Index i = at; i < n_votes; ++i) tail[0] |= std::uint64_t{from[i]} << (i - at);
    __builtin_memcpy(bits + at / 8, tail, sizeof tail);
    for (std::size_t r = 0, start = 0; r < std::size_t(n_rows); ++r, start += votes.cols) {
      std::uint64_t word;
      __builtin_memcpy(&word, bits + start / 8, sizeof word);
      labels[first + r] = __builtin_popcountll(word >> start % 8 & in_row) > votes.cols / 2;
    }
  }
}

void plurality(VoteView votes, const Index* listed, Index n, Index classes, ClassCode* labels,
               double* shares) {
  if (classes == 2 && !listed && labels && votes.cols <= kMostPackedVotes)
    return label_by_bits(votes, n, labels);
  const auto count = classes == 2   ? plurality_among<2>
                     : classes == 3 ? plurality_among<3>
                                    : plurality_among<0>;
  count(votes, listed, n, classes, labels, shares);
}

void count_confusions(VoteView votes, const ClassCode* target, CubeView<std::uint16_t> counts) {
  constexpr int lanes = kLanes<ClassCode>;
  for (Index r = 0; r < votes.rows; ++r) {
    const ClassCode* row = votes.row(r);
    const bool may_overrun = r * votes.cols + round_up(votes.cols, lanes) <= votes.size();
    for (ClassCode vote = 1; vote < counts.members; ++vote) {
      std::uint16_t* sums = counts.at(target[r], vote);
      if (may_overrun) {
        for (Index m = 0; m < votes.cols; m += lanes) {
          store(sums + m, load(sums + m) - Vec<ClassCode>(load(row + m) == vote));
        }
      } else {
        for (Index m = 0; m < votes.cols; ++m) sums[m] += row[m] == vote;
      }
    }
  }
}

}  // namespace

template <>
const FewClassKernels& compiled_kernels<FewClassKernels, kTarget>() {
  static constexpr FewClassKernels table{kLanes<ClassCode>, plurality, count_confusions};
  return table;
}

}  // namespace eoc
