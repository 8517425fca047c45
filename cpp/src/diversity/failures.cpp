#include "eoc/diversity/failures.hpp"

#include "diversity/pair_blocks.hpp"
#include "eoc/parallel.hpp"

namespace eoc {
namespace {

FixedWeights checked_weights(VoteView votes, const Truth& truth) {
  truth.check(votes.rows, votes.cols);
  return FixedWeights(truth);
}

}  // namespace

Failures::Failures(VoteView votes, const Truth& truth)
    : fixed_weights_(checked_weights(votes, truth)),
      n_words_(ceil_div(votes.rows, 512) * 8),
      // An odd number of cache lines keeps the rows from competing for the same cache sets.
      stride_(n_words_ | 8),
      bits_(votes.cols * stride_),
      errors_(votes.cols) {
  const auto& kernel = kernels<FailureKernels>();
  parallel_ranges(
      votes.rows, round_up(ceil_div(1 << 18, votes.cols), 512), [&](Index begin, Index end, int) {
        kernel.pack(votes, truth.y.data(), {begin, end}, {bits_.data(), votes.cols, stride_});
      });
  const Index words_per_task = fixed_weights_.data() ? 1 << 12 : 1 << 16;
  parallel_ranges(votes.cols, words_per_task / n_words_, [&](Index begin, Index end, int) {
    for (Index member = begin; member < end; ++member) {
      errors_[member] = kernel.weight(bits().row(member), n_words_, fixed_weights_.data());
    }
  });
}

void Failures::for_each_block(
    const std::function<void(Index, Index, MatrixView<const std::int64_t>)>& visit) const {
  const auto& kernel = kernels<FailureKernels>();
  // With weights, more rows share the tables that the kernel builds.
  const Index height = fixed_weights_.data() ? kPairBlockRows : kPairBlockRows / 2;
  const auto add = [&](IndexRange words, IndexRange rows, IndexRange cols,
                       MatrixView<std::int64_t> out) {
    kernel.add_double_faults({bits(), fixed_weights_.data(), words}, rows, cols, out);
  };
  for_each_pair_block(n_members(), n_words_, height, add, visit);
}

}  // namespace eoc
