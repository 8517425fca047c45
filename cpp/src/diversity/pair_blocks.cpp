#include "diversity/pair_blocks.hpp"

#include <algorithm>
#include <mutex>

#include "eoc/parallel.hpp"

namespace eoc {
namespace {

constexpr Index kBlockCols = 64;
// Two blocks of members then stay in the second-level cache.
constexpr Index kBlockWords = 256;

}  // namespace

void for_each_pair_block(Index n_members, Index n_words, Index height, const AddPairSums& add,
                         const VisitPairSums& visit) {
  // The longest rows go first, which evens out the threads' work.
  parallel_ranges(n_members, height, [&](Index begin, Index end, int) {
    const IndexRange rows{n_members - end, n_members - begin};
    for (Index first = 0; first + 1 < rows.end; first += kBlockCols) {
      const IndexRange cols{first, std::min(rows.end, first + kBlockCols)};
      std::int64_t sums[kPairBlockRows * kBlockCols];
      const MatrixView<std::int64_t> block{sums, rows.end - rows.begin, cols.end - cols.begin};
      std::fill_n(sums, block.size(), 0);
      std::mutex mutex;
      // Few members make a single task, and then the threads share out the samples instead.
      parallel_ranges(n_words, kBlockWords, [&](Index word, Index end_word, int) {
        std::int64_t part[kPairBlockRows * kBlockCols];
        std::fill_n(part, block.size(), 0);
        add({word, end_word}, rows, cols, {part, block.rows, block.cols});
        const std::lock_guard lock(mutex);
        std::transform(part, part + block.size(), sums, sums, std::plus{});
      });
      if (first > 0) poll_interrupt();
      visit(rows.begin, first, block);
    }
  });
}

}  // namespace eoc
