// Cohen's kappa of two members' labels: their agreement beyond what their own class frequencies
// would give by chance. Unlike the other measures, it tells one wrong label from another.
#include "eoc/checks.hpp"
#include "eoc/diversity/ensemble.hpp"
#include "eoc/parallel.hpp"
#include "kernels/failures.hpp"

namespace eoc {
namespace {

// This many members' votes on this many samples stay in the first-level cache.
constexpr Index kBlockMembers = 8, kBlockSamples = 2048;

// For each member from `begin` to `end`, the weight of the samples on which each earlier member
// gives the same label. `columns` has a row for each member.
std::vector<std::int64_t> agreements(VoteView columns, Index n_samples,
                                     const std::int64_t* fixed_weights, Index begin, Index end) {
  const auto agreeing_weight = kernels<FailureKernels>().agreeing_weight;
  std::vector<std::int64_t> totals((end - begin) * end);
  for (Index first = 0; first < n_samples; first += kBlockSamples) {
    poll_interrupt();
    const Index n = std::min(kBlockSamples, n_samples - first);
    const std::int64_t* weights = fixed_weights ? fixed_weights + first : nullptr;
    for (Index j = 0; j < end; ++j) {
      for (Index i = std::max(begin, j + 1); i < end; ++i) {
        totals[(i - begin) * end + j] +=
            agreeing_weight(&columns(i, first), &columns(j, first), n, weights);
      }
    }
  }
  return totals;
}

}  // namespace

void pairwise_kappa(VoteView votes, const Truth& truth, MatrixView<double> out) {
  truth.check(votes.rows, votes.cols);
  require_codes(votes, truth.n_classes);
  require(out.rows == votes.cols && out.cols == votes.cols,
          "The result must be members x members.");
  const Index n_samples = votes.rows, n_classes = truth.n_classes;
  require_memory(double(votes.cols) * double(2 * n_samples + 8 * n_classes), "Cohen's kappa");
  const FixedWeights fixed_weights(truth);
  // Each member's votes start on a cache line.
  const Index stride = round_up(n_samples, 32);
  Buffer<ClassCode> columns(votes.cols * stride);
  std::vector<double> storage(n_classes * votes.cols);
  const MatrixView<double> class_weights{storage.data(), n_classes, votes.cols};
  parallel_ranges(votes.cols, 32, [&](Index begin, Index end, int) {
    for (Index sample = 0; sample < n_samples; ++sample) {
      for (Index member = begin; member < end; ++member) {
        const ClassCode vote = columns[member * stride + sample] = votes(sample, member);
        class_weights(vote, member) += double(fixed_weights[sample]);
      }
    }
  });
  const auto total = static_cast<double>(fixed_weights.total());
  parallel_ranges(votes.cols, kBlockMembers, [&](Index begin, Index end, int) {
    const auto agreeing = agreements({columns.data(), votes.cols, stride}, n_samples,
                                     fixed_weights.data(), begin, end);
    for (Index i = begin; i < end; ++i) {
      // Both kinds of disagreement are in units of the total weight squared.
      std::vector<double> by_chance(i);
      for (Index c = 0; c < n_classes; ++c) {
        const double own = class_weights(c, i);
        for (Index j = 0; j < i; ++j) by_chance[j] += own * (total - class_weights(c, j));
      }
      out(i, i) = 1;
      for (Index j = 0; j < i; ++j) {
        const double observed = (total - double(agreeing[(i - begin) * end + j])) * total;
        out(i, j) = out(j, i) = by_chance[j] > 0 ? 1 - observed / by_chance[j] : 1;
      }
    }
  });
}

}  // namespace eoc
