#include "eoc/diversity/ensemble.hpp"

#include <numeric>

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

// The mass of the samples on which exactly i members fail.
std::vector<std::int64_t> failure_histogram(VoteView votes, const Truth& truth) {
  truth.check(votes.rows, votes.cols);
  const SampleMasses masses(truth);
  const auto& kernel = kernels<FailureKernels>();
  std::vector partial(max_threads(), std::vector<std::int64_t>(votes.cols + 17));
  parallel_ranges(votes.rows, (1 << 17) / votes.cols, [&](Index begin, Index end, int thread) {
    kernel.add_to_histogram(votes, truth.y.data(), masses.data(), {begin, end},
                            partial[thread].data());
  });
  std::vector<std::int64_t> histogram(votes.cols + 1);
  for (const auto& part : partial) {
    for (Index f = 0; f <= votes.cols; ++f) histogram[f] += part[f];
  }
  return histogram;
}

FailureSums sums_of(const std::vector<std::int64_t>& histogram) {
  const Index size = std::ssize(histogram) - 1;
  std::int64_t total = 0, failures = 0, minority = 0;
  double double_faults = 0;
  for (Index f = 0; f <= size; ++f) {
    total += histogram[f];
    failures += histogram[f] * f;
    minority += histogram[f] * std::min(f, size - f);
    double_faults += double(histogram[f]) * double(f * (f - 1) / 2);
  }
  return {double(size),  double(total),    double(failures),
          double_faults, double(minority), double(total - histogram[0])};
}

double oracle_of(const std::vector<std::int64_t>& histogram) {
  const std::int64_t total = std::reduce(histogram.begin(), histogram.end());
  return double(total - histogram.back()) / double(total);
}

std::vector<double> accuracies_of(const Failures& failures) {
  const std::int64_t total = failures.masses().total();
  std::vector<double> accuracies;
  for (const std::int64_t errors : failures.errors()) {
    accuracies.push_back(double(total - errors) / double(total));
  }
  return accuracies;
}

double sum_over_pairs(MatrixView<const double> pairs) {
  double sum = 0;
  for (Index i = 1; i < pairs.rows; ++i) sum += std::reduce(pairs.row(i), pairs.row(i) + i);
  return sum;
}

double mean_measure(const Failures& failures, Measure measure, PairMatrix double_faults) {
  failures.measure_pairs(measure, double_faults.view());
  const Index size = failures.n_members();
  return sum_over_pairs(double_faults.view()) / double(size * (size - 1) / 2);
}

// Members can only be equal if they fail together, which leaves few columns to compare.
std::vector<Index> find_originals(VoteView votes, MatrixView<const double> double_faults) {
  std::vector<Index> originals(votes.cols), suspects;
  for (Index i = 0; i < votes.cols; ++i) {
    Index j = 0;
    while (double_faults(i, j) != double_faults(i, i) || double_faults(j, j) != double_faults(i, i))
      ++j;
    originals[i] = j;
    if (j != i) suspects.push_back(i);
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
  return originals;
}

}  // namespace

Measure measure_named(std::string_view name) {
  const auto found = std::ranges::find(kMeasureNames, name);
  require(found != kMeasureNames.end(), "Unknown measure '", name, "'.");
  return static_cast<Measure>(found - kMeasureNames.begin());
}

PairMatrix pairwise_diversity(VoteView votes, const Truth& truth, Measure measure) {
  require_pairs(votes);
  const Failures failures(votes, truth);
  PairMatrix pairs = failures.double_faults();
  failures.measure_pairs(measure, pairs.view());
  return pairs;
}

double ensemble_diversity(VoteView votes, const Truth& truth, Measure measure) {
  require_pairs(votes);
  if (!needs_each_pair(measure))
    return measure_of(measure, sums_of(failure_histogram(votes, truth)));
  const Failures failures(votes, truth);
  return mean_measure(failures, measure, failures.double_faults());
}

double compound_diversity(VoteView votes, const Truth& truth, Measure measure) {
  require_pairs(votes);
  const Failures failures(votes, truth);
  PairMatrix pairs = failures.double_faults();
  failures.log_similarities(measure, pairs.view());
  double log_errors = 0;
  for (Index member = 0; member < votes.cols; ++member) {
    log_errors += log_factor(failures.error_rate(member), failures.masses().n_samples());
  }
  return compound_of(double(votes.cols), log_errors, sum_over_pairs(pairs.view()));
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
  PairMatrix double_faults = failures.double_faults();
  const auto histogram = failure_histogram(votes, truth);
  DiversitySummary summary{{},
                           oracle_of(histogram),
                           accuracies_of(failures),
                           find_originals(votes, double_faults.view())};
  for (std::size_t i = 0; i < kMeasureNames.size(); ++i) {
    const auto measure = static_cast<Measure>(i);
    summary.measures[i] = needs_each_pair(measure) ? mean_measure(failures, measure, double_faults)
                                                   : measure_of(measure, sums_of(histogram));
  }
  return summary;
}

}  // namespace eoc
