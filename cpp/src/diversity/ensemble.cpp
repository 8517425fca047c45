#include "eoc/diversity/ensemble.hpp"

#include <numeric>

#include "diversity/thread_totals.hpp"
#include "eoc/checks.hpp"
#include "eoc/diversity/compound.hpp"
#include "eoc/diversity/failures.hpp"
#include "eoc/parallel.hpp"
#include "kernels/failures.hpp"

namespace eoc {
namespace {

void require_pairs(VoteView votes) {
  require(votes.cols >= 2, "Diversity needs at least 2 members; got ", votes.cols, ".");
}

// The weight of the samples on which exactly i members fail.
std::vector<std::int64_t> failure_histogram(VoteView votes, const Truth& truth) {
  truth.check(votes.rows, votes.cols);
  const FixedWeights fixed_weights(truth);
  const auto& kernel = kernels<FailureKernels>();
  ThreadTotals totals(votes.cols + 1);
  parallel_ranges(votes.rows, (1 << 17) / votes.cols, [&](Index begin, Index end, int thread) {
    kernel.add_to_histogram(votes, truth.y.data(), fixed_weights.data(), {begin, end},
                            totals.of(thread).data());
  });
  std::vector<std::int64_t> histogram(votes.cols + 1);
  for (Index f = 0; f <= votes.cols; ++f) histogram[f] = totals.total(f);
  return histogram;
}

FailureSums sums_of(const std::vector<std::int64_t>& histogram) {
  const Index size = std::ssize(histogram) - 1;
  FailureSums sums{.size = double(size)};
  for (Index f = 0; f <= size; ++f) {
    const auto weight = static_cast<double>(histogram[f]);
    sums.total += weight;
    sums.failures += weight * double(f);
    sums.double_faults += weight * double(f * (f - 1) / 2);
    sums.minority += weight * double(std::min(f, size - f));
  }
  sums.any_failure = sums.total - double(histogram[0]);
  return sums;
}

double oracle_of(const std::vector<std::int64_t>& histogram) {
  const std::int64_t total = std::reduce(histogram.begin(), histogram.end());
  return double(total - histogram.back()) / double(total);
}

std::vector<double> accuracies_of(const Failures& failures) {
  const FixedWeights& fixed_weights = failures.fixed_weights();
  std::vector<double> accuracies;
  for (const std::int64_t errors : failures.errors()) {
    accuracies.push_back(fixed_weights.fraction(fixed_weights.total() - errors));
  }
  return accuracies;
}

double sum_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

double count_pairs(VoteView votes) { return double(votes.cols * (votes.cols - 1) / 2); }

template <class Term>
double sum_over_pairs(const Failures& failures, Term term) {
  std::vector<double> sums(failures.n_members());
  failures.for_each_pair([&](Index i, Index, const PairTable& table) { sums[i] += term(table); });
  return sum_of(sums);
}

// `originals` starts as the first member that fails on the same samples, which leaves few columns
// to compare.
void split_by_votes(VoteView votes, std::vector<Index>& originals) {
  std::vector<Index> suspects;
  for (Index i = 0; i < votes.cols; ++i) {
    if (originals[i] != i) suspects.push_back(i);
  }
  std::vector<std::pair<Index, Index>> split;
  for (Index row = 0; row < votes.rows && !suspects.empty(); ++row) {
    if (row % 1024 == 0) poll_interrupt();
    split.clear();
    for (const Index i : suspects) {
      if (votes(row, i) == votes(row, originals[i])) continue;
      const auto same = std::ranges::find_if(split, [&](auto group) {
        return group.first == originals[i] && votes(row, group.second) == votes(row, i);
      });
      const Index original = same == split.end() ? i : same->second;
      if (original == i) split.emplace_back(originals[i], i);
      originals[i] = original;
    }
    if (!split.empty()) std::erase_if(suspects, [&](Index i) { return originals[i] == i; });
  }
}

}  // namespace

Measure measure_named(std::string_view name) {
  const auto found = std::ranges::find(kMeasureNames, name);
  require(found != kMeasureNames.end(), "Unknown measure '", name, "'.");
  return static_cast<Measure>(found - kMeasureNames.begin());
}

void pairwise_diversity(VoteView votes, const Truth& truth, Measure measure,
                        MatrixView<double> out) {
  require_pairs(votes);
  require(out.rows == votes.cols && out.cols == votes.cols,
          "The result must be members x members.");
  const Failures failures(votes, truth);
  failures.for_each_pair([=](Index i, Index j, const PairTable& table) {
    out(i, j) = out(j, i) = measure_of(measure, table);
  });
  for (Index i = 0; i < votes.cols; ++i) out(i, i) = measure_of(measure, failures.with_itself(i));
}

double ensemble_diversity(VoteView votes, const Truth& truth, Measure measure) {
  require_pairs(votes);
  if (!needs_each_pair(measure)) {
    return measure_of(measure, sums_of(failure_histogram(votes, truth)));
  }
  const auto term = [=](const PairTable& table) { return measure_of(measure, table); };
  return sum_over_pairs(Failures(votes, truth), term) / count_pairs(votes);
}

double compound_diversity(VoteView votes, const Truth& truth, Measure measure) {
  require_pairs(votes);
  const Failures failures(votes, truth);
  const double log_similarities = sum_over_pairs(failures, LogSimilarity(failures, measure));
  return compound_of(double(votes.cols), sum_of(log_errors(failures)), log_similarities);
}

double oracle_accuracy(VoteView votes, const Truth& truth) {
  return oracle_of(failure_histogram(votes, truth));
}

std::vector<double> member_accuracies(VoteView votes, const Truth& truth) {
  return accuracies_of(Failures(votes, truth));
}

DiversitySummary summarize_diversity(VoteView votes, const Truth& truth) {
  require_pairs(votes);
  const Failures failures(votes, truth);
  const auto histogram = failure_histogram(votes, truth);
  DiversitySummary summary{
      {}, oracle_of(histogram), accuracies_of(failures), std::vector<Index>(votes.cols)};
  std::iota(summary.originals.begin(), summary.originals.end(), 0);
  std::vector<double> q(votes.cols), correlation(votes.cols);
  failures.for_each_pair([&](Index i, Index j, const PairTable& table) {
    q[i] += measure_of(Measure::q, table);
    correlation[i] += measure_of(Measure::correlation, table);
    if (table.b + table.c == 0) summary.originals[i] = std::min(summary.originals[i], j);
  });
  split_by_votes(votes, summary.originals);
  const FailureSums sums = sums_of(histogram);
  for (std::size_t i = 0; i < kMeasureNames.size(); ++i) {
    const auto measure = static_cast<Measure>(i);
    summary.measures[i] = needs_each_pair(measure)
                              ? sum_of(measure == Measure::q ? q : correlation) / count_pairs(votes)
                              : measure_of(measure, sums);
  }
  return summary;
}

}  // namespace eoc
