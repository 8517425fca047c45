// Cohen's kappa of two members' labels: their agreement beyond what their own class frequencies
// would give by chance. Unlike the other measures, it tells one wrong label from another.
//
// Each binary digit of the labels is packed as the failures are. Two members disagree where any of
// their digits differ.
#include <bit>
#include <numeric>

#include "diversity/pair_blocks.hpp"
#include "eoc/checks.hpp"
#include "eoc/diversity/ensemble.hpp"
#include "eoc/parallel.hpp"

namespace eoc {
namespace {

// The weight of the samples that each member (a column) gives to each class (a row).
std::vector<double> class_weights(VoteView votes, Index n_classes, const FixedWeights& weights) {
  std::vector<double> totals(n_classes * votes.cols);
  parallel_ranges(votes.cols, 256, [&](Index begin, Index end, int) {
    for (Index sample = 0; sample < votes.rows; ++sample) {
      if (sample % (1 << 16) == 0) poll_interrupt();
      const auto weight = static_cast<double>(weights[sample]);
      for (Index member = begin; member < end; ++member)
        totals[votes(sample, member) * votes.cols + member] += weight;
    }
  });
  return totals;
}

// Calls visit(i, j, kappa) for each j below i. Calls for different i may run at once.
template <class Visit>
void for_each_kappa(VoteView votes, const Truth& truth, Visit visit) {
  truth.check(votes.rows, votes.cols);
  require(votes.cols >= 2, "Diversity needs at least 2 members; got ", votes.cols, ".");
  require_codes(votes, truth.n_classes);
  const Index n_members = votes.cols, n_classes = truth.n_classes;
  const Index n_digits = std::bit_width(std::uint64_t(n_classes - 1) | 1);
  const Index n_words = ceil_div(votes.rows, 512) * 8, stride = n_words | 8;
  require_memory(8.0 * double(n_members) * double(n_digits * stride + n_classes), "Cohen's kappa");
  const auto& kernel = kernels<FailureKernels>();
  Buffer<std::uint64_t> digits(n_digits * n_members * stride);
  parallel_ranges(votes.rows, 512, [&](Index begin, Index end, int) {
    for (Index d = 0; d < n_digits; ++d)
      kernel.pack_digit(votes, d, {begin, end},
                        {&digits[d * n_members * stride], n_members, stride});
  });

  const FixedWeights weights(truth);
  const std::vector<double> by_class = class_weights(votes, n_classes, weights);
  const auto total = static_cast<double>(weights.total());
  const auto add = [&](IndexRange words, IndexRange rows, IndexRange cols,
                       MatrixView<std::int64_t> out) {
    const FailureWords first_digit{{digits.data(), n_members, stride}, weights.data(), words};
    kernel.add_disagreements({first_digit, n_digits}, rows, cols, out);
  };
  // Both kinds of disagreement are in units of the total weight squared.
  const auto conclude = [&](Index first_row, Index first_col,
                            MatrixView<const std::int64_t> disagreeing) {
    std::vector<double> by_chance;
    for (Index i = first_row; i < first_row + disagreeing.rows; ++i) {
      by_chance.assign(std::clamp<Index>(i - first_col, 0, disagreeing.cols), 0);
      for (Index c = 0; c < n_classes; ++c) {
        const double own = by_class[c * n_members + i];
        const double* others = &by_class[c * n_members + first_col];
        for (Index j = 0; j < std::ssize(by_chance); ++j) by_chance[j] += own * (total - others[j]);
      }
      for (Index j = 0; j < std::ssize(by_chance); ++j) {
        const double observed = double(disagreeing(i - first_row, j)) * total;
        visit(i, first_col + j, by_chance[j] > 0 ? 1 - observed / by_chance[j] : 1);
      }
    }
  };
  for_each_pair_block(n_members, n_words, kPairBlockRows / 2, add, conclude);
}

}  // namespace

void pairwise_kappa(VoteView votes, const Truth& truth, MatrixView<double> out) {
  require(out.rows == votes.cols && out.cols == votes.cols,
          "The result must be members x members.");
  for_each_kappa(votes, truth,
                 [=](Index i, Index j, double kappa) { out(i, j) = out(j, i) = kappa; });
  for (Index i = 0; i < votes.cols; ++i) out(i, i) = 1;
}

double mean_kappa(VoteView votes, const Truth& truth) {
  std::vector<double> sums(votes.cols);
  for_each_kappa(votes, truth, [&](Index i, Index, double kappa) { sums[i] += kappa; });
  return std::accumulate(sums.begin(), sums.end(), 0.0) / double(votes.cols * (votes.cols - 1) / 2);
}

}  // namespace eoc
