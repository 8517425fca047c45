#include "eoc/diversity/failures.hpp"

#include <algorithm>
#include <mutex>

#include "eoc/parallel.hpp"
#include "kernels/failures.hpp"

namespace eoc {
namespace {

constexpr Index kBlockCols = 64;
// Two blocks of members then stay in the second-level cache.
constexpr Index kBlockWords = 256;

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
  // The longest rows go first, which evens out the threads' work.
  parallel_ranges(n_members(), height, [&](Index begin, Index end, int) {
    const IndexRange rows{n_members() - end, n_members() - begin};
    for (Index first = 0; first + 1 < rows.end; first += kBlockCols) {
      const IndexRange cols{first, std::min(rows.end, first + kBlockCols)};
      std::int64_t sums[kPairBlockRows * kBlockCols];
      const MatrixView<std::int64_t> block{sums, rows.end - rows.begin, cols.end - cols.begin};
      std::fill_n(sums, block.size(), 0);
      std::mutex mutex;
      // Few members make a single task, and then the threads share out the samples instead.
      parallel_ranges(n_words_, kBlockWords, [&](Index word, Index end_word, int) {
        std::int64_t part[kPairBlockRows * kBlockCols];
        std::fill_n(part, block.size(), 0);
        kernel.add_double_faults({bits(), fixed_weights_.data(), {word, end_word}}, rows, cols,
                                 {part, block.rows, block.cols});
        const std::lock_guard lock(mutex);
        std::transform(part, part + block.size(), sums, sums, std::plus{});
      });
      if (first > 0) poll_interrupt();
      visit(rows.begin, first, block);
    }
  });
}

}  // namespace eoc
