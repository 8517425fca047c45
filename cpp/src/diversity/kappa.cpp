// Cohen's kappa of two members' labels: their agreement beyond what their own class frequencies
// would give by chance. Unlike the other measures, it tells one wrong label from another.
#include "eoc/checks.hpp"
#include "eoc/diversity/ensemble.hpp"
#include "eoc/parallel.hpp"

namespace eoc {
namespace {

// Short enough for 16-bit counts, which the compiler vectorises best.
constexpr Index kRun = 1 << 15;

std::int64_t agreeing_weight(const ClassCode* first, const ClassCode* second, Index n_samples,
                             const std::int64_t* fixed_weights) {
  std::int64_t total = 0;
  if (fixed_weights != nullptr) {
    for (Index i = 0; i < n_samples; ++i) total += fixed_weights[i] * (first[i] == second[i]);
    return total;
  }
  for (Index begin = 0; begin < n_samples; begin += kRun) {
    std::uint16_t count = 0;
    const Index end = std::min(n_samples, begin + kRun);
    for (Index i = begin; i < end; ++i) count += first[i] == second[i];
    total += count;
  }
  return total;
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
  std::vector<ClassCode> columns(votes.size());
  std::vector<double> class_weights(votes.cols * n_classes);
  parallel_ranges(votes.cols, 16, [&](Index begin, Index end, int) {
    for (Index sample = 0; sample < n_samples; ++sample) {
      for (Index member = begin; member < end; ++member) {
        const ClassCode vote = columns[member * n_samples + sample] = votes(sample, member);
        class_weights[member * n_classes + vote] += double(fixed_weights[sample]);
      }
    }
  });
  const auto total = static_cast<double>(fixed_weights.total());
  parallel_for(votes.cols, [&](Index i, int) {
    out(i, i) = 1;
    for (Index j = 0; j < i; ++j) {
      double chance_disagreement = 0;
      for (Index c = 0; c < n_classes; ++c) {
        chance_disagreement +=
            class_weights[i * n_classes + c] * (total - class_weights[j * n_classes + c]);
      }
      const std::int64_t agreeing = agreeing_weight(
          &columns[i * n_samples], &columns[j * n_samples], n_samples, fixed_weights.data());
      out(i, j) = out(j, i) = chance_disagreement > 0
                                  ? 1 - (total - double(agreeing)) * total / chance_disagreement
                                  : 1;
    }
  });
}

}  // namespace eoc
