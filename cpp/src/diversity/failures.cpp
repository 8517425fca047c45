#include "eoc/diversity/failures.hpp"

#include "eoc/parallel.hpp"
#include "kernels/failures.hpp"

namespace eoc {
namespace {

constexpr Index kBlockCols = 64;
// Two blocks of members then stay in the second-level cache.
constexpr Index kBlockWords = 256;

SampleMasses checked_masses(VoteView votes, const Truth& truth) {
  truth.check(votes.rows, votes.cols);
  return SampleMasses(truth);
}

}  // namespace

Failures::Failures(VoteView votes, const Truth& truth)
    : masses_(checked_masses(votes, truth)),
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
  parallel_ranges(votes.cols, (1 << 16) / n_words_, [&](Index begin, Index end, int) {
    for (Index member = begin; member < end; ++member) {
      errors_[member] = kernel.mass(bits().row(member), n_words_, masses_.data());
    }
  });
}

void Failures::for_each_block(
    const std::function<void(Index, Index, MatrixView<const std::int64_t>)>& visit) const {
  const auto& kernel = kernels<FailureKernels>();
  // With masses, more rows share the tables that the kernel builds.
  const Index height = masses_.data() ? kPairBlockRows : kPairBlockRows / 2;
  // The longest rows go first, which evens out the threads' work.
  parallel_ranges(n_members(), height, [&](Index begin, Index end, int) {
    const IndexRange rows{n_members() - end, n_members() - begin};
    for (Index first = 0; first + 1 < rows.end; first += kBlockCols) {
      const IndexRange cols{first, std::min(rows.end, first + kBlockCols)};
      std::int64_t sums[kPairBlockRows * kBlockCols];
      const MatrixView<std::int64_t> block{sums, rows.end - rows.begin, cols.end - cols.begin};
      std::fill_n(sums, block.size(), 0);
      for (Index word = 0; word < n_words_; word += kBlockWords) {
        if (word + first > 0) poll_interrupt();
        kernel.add_double_faults(
            {bits(), masses_.data(), {word, std::min(n_words_, word + kBlockWords)}}, rows, cols,
            block);
      }
      visit(rows.begin, first, block);
    }
  });
}

}  // namespace eoc
