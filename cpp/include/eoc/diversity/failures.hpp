// Which member fails on which sample, as one row of bits per member.
//
// The diversity measures need only these bits. A pair's table of counts follows from the two
// members' errors and the number of bits that both rows have set, so all pairs together are a
// matrix product over bits, which is computed in blocks that fit the cache. Sample weights are
// whole numbers (FixedWeights), so no count depends on the threads or the instruction set.
#pragma once

#include <functional>
#include <vector>

#include "eoc/diversity/labelled.hpp"
#include "eoc/diversity/measures.hpp"

namespace eoc {

class Failures {
 public:
  Failures(VoteView votes, const Truth& truth);

  Index n_members() const { return std::ssize(errors_); }
  const FixedWeights& fixed_weights() const { return fixed_weights_; }
  // A row for each member, of which the first n_words(), a multiple of 8, are in use.
  MatrixView<const std::uint64_t> bits() const { return {bits_.data(), n_members(), stride_}; }
  Index n_words() const { return n_words_; }

  // The weight of the samples on which each member fails.
  std::span<const std::int64_t> errors() const { return errors_; }
  double error_rate(Index member) const { return fixed_weights_.fraction(errors_[member]); }
  PairTable with_itself(Index member) const {
    return {double(fixed_weights_.total() - errors_[member]), 0, 0, double(errors_[member])};
  }

  // Calls visit(i, j, table) for each j below i, in weights. Calls for different i may run at once;
  // those for one i come in order of j.
  template <class Visit>
  void for_each_pair(Visit visit) const {
    for_each_block([&](Index first_row, Index first_col, MatrixView<const std::int64_t> both_fail) {
      const std::int64_t total = fixed_weights_.total();
      for (Index i = first_row; i < first_row + both_fail.rows; ++i) {
        for (Index j = first_col; j < std::min(i, first_col + both_fail.cols); ++j) {
          const std::int64_t d = both_fail(i - first_row, j - first_col);
          const std::int64_t b = errors_[j] - d, c = errors_[i] - d;
          visit(i, j, PairTable{double(total - b - c - d), double(b), double(c), double(d)});
        }
      }
    });
  }

 private:
  void for_each_block(
      const std::function<void(Index, Index, MatrixView<const std::int64_t>)>& visit) const;

  FixedWeights fixed_weights_;
  Index n_words_;
  Index stride_;
  Buffer<std::uint64_t> bits_;
  std::vector<std::int64_t> errors_;
};

}  // namespace eoc
