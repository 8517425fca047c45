// Counting on right/wrong outputs. Where `fixed_weights` is null, each sample has weight 1.
#pragma once

#include "kernels/dispatch.hpp"

namespace eoc {

struct IndexRange {
  Index begin;
  Index end;
};

// The largest number of rows that add_double_faults takes at once.
inline constexpr Index kPairBlockRows = 64;

// Some words of every member's row of failure bits. The bounds are multiples of 8.
struct FailureWords {
  MatrixView<const std::uint64_t> bits;
  const std::int64_t* fixed_weights;
  IndexRange words;
};

// The members' labels in binary: a matrix like FailureWords' for each digit, one after another.
struct LabelWords : FailureWords {
  Index n_digits;
};

struct FailureKernels {
  // Sets the bits of these samples, of which the first is a multiple of 16.
  void (*pack)(VoteView votes, const ClassCode* y, IndexRange samples,
               MatrixView<std::uint64_t> bits);
  // The same for one binary digit of the votes, in place of the failures.
  void (*pack_digit)(VoteView votes, Index digit, IndexRange samples,
                     MatrixView<std::uint64_t> bits);
  void (*add_to_histogram)(VoteView votes, const ClassCode* y, const std::int64_t* fixed_weights,
                           IndexRange samples, std::int64_t* histogram);
  // The weight of the set bits. Without weights, `n_words` must be a multiple of 8.
  std::int64_t (*weight)(const std::uint64_t* bits, Index n_words,
                         const std::int64_t* fixed_weights);
  // `out` is rows x cols. Only the pairs below the diagonal are sure to be counted.
  void (*add_double_faults)(FailureWords part, IndexRange rows, IndexRange cols,
                            MatrixView<std::int64_t> out);
  // The same for the samples to which two members give different labels.
  void (*add_disagreements)(LabelWords part, IndexRange rows, IndexRange cols,
                            MatrixView<std::int64_t> out);
  // With f failures among these n members: the sums of weight x (f > 0) and of weight x min(f, n -
  // f).
  std::int64_t (*any_failure)(FailureWords part, const Index* members, Index n);
  std::int64_t (*minority)(FailureWords part, const Index* members, Index n);
};

}  // namespace eoc
