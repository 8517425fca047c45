// The diversity measures and their compound functions as objectives.
#include "diversity/thread_totals.hpp"
#include "eoc/diversity/compound.hpp"
#include "eoc/diversity/failures.hpp"
#include "eoc/parallel.hpp"
#include "eoc/selection/custom.hpp"
#include "kernels/failures.hpp"
#include "selection/factories.hpp"
#include "selection/quadratic_form.hpp"

namespace eoc {
namespace {

// value(sums) gives the objective of two or more members. A lone member is ranked by its own term.
template <class Value>
class PairObjective final : public Objective {
 public:
  PairObjective(QuadraticForm form, Index n_members, bool maximized, Value value)
      : Objective({.n_members = n_members, .min_size = 2, .maximized = maximized}),
        form_(std::move(form)),
        value_(value) {}

  void score(SubsetBatch batch, std::span<double> losses) override {
    std::ranges::transform(form_.sum(batch), losses.begin(), [&](const QuadraticForm::Sums& sums) {
      return sums.size < 2 ? sums.members : value_of(value_(sums));
    });
  }

 private:
  QuadraticForm form_;
  Value value_;
};

template <class Term>
QuadraticForm form_of(const Failures& failures, std::span<const double> member_terms,
                      double pair_bound, Term term) {
  QuadraticForm form(member_terms, pair_bound);
  failures.for_each_pair(
      [&](Index i, Index j, const PairTable& table) { form.set_pair(i, j, term(table)); });
  return form;
}

template <class Value>
std::unique_ptr<Objective> make_on_pairs(QuadraticForm form, Index n_members, bool maximized,
                                         Value value) {
  return std::make_unique<PairObjective<Value>>(std::move(form), n_members, maximized, value);
}

constexpr auto mean_over_pairs = [](const QuadraticForm::Sums& sums) {
  return 2 * sums.pairs / (sums.size * (sums.size - 1));
};

constexpr auto compound_of_sums = [](const QuadraticForm::Sums& sums) {
  return compound_of(sums.size, sums.members, sums.pairs);
};

// Checks a caller's matrix of pairs, and returns the largest size of a value in it.
double check_pair_values(MatrixView<const double> values, Index n_members) {
  require(n_members >= 2, "Diversity needs at least 2 members; got ", n_members, ".");
  require(values.rows == n_members && values.cols == n_members,
          "The pairs' values must be members x members.");
  double largest = 0;
  for (Index i = 0; i < n_members; ++i) {
    for (Index j = 0; j < i; ++j) {
      require(std::abs(values(i, j)) < 1e200, "The diversity measure of members ", j, " and ", i,
              " is ", values(i, j), "; it must be finite.");
      largest = std::max(largest, std::abs(values(i, j)));
    }
  }
  return largest;
}

template <class Term>
void set_pairs(QuadraticForm& form, MatrixView<const double> values, Term term) {
  for (Index i = 0; i < values.rows; ++i) {
    poll_interrupt();
    for (Index j = 0; j < i; ++j) form.set_pair(i, j, term(values(i, j)));
  }
}

// Entropy and coincident failure, the two measures that do not follow from the pairs.
class SampleObjective final : public Objective {
 public:
  SampleObjective(Failures failures, Measure measure)
      : Objective({.n_members = failures.n_members(), .min_size = 2, .maximized = true}),
        failures_(std::move(failures)),
        measure_(measure) {
    require_narrow_pool(failures_.n_members(), kMeasureNames[static_cast<int>(measure)]);
  }

  void score(SubsetBatch batch, std::span<double> losses) override {
    const MemberLists lists(batch);
    const ThreadTotals counted = count(lists, batch.rows);
    for (Index r = 0; r < batch.rows; ++r) {
      std::int64_t errors = 0;
      for (const Index member : lists[r]) errors += failures_.errors()[member];
      const FailureSums sums{.size = double(lists[r].size()),
                             .total = double(failures_.fixed_weights().total()),
                             .failures = double(errors),
                             .minority = double(counted.total(r)),
                             .any_failure = double(counted.total(r))};
      losses[r] = sums.size < 2 ? sums.failures : -measure_of(measure_, sums);
    }
  }

 private:
  // Whichever of FailureSums' last two the measure needs.
  ThreadTotals count(const MemberLists& lists, Index n_subsets) const {
    const auto& table = kernels<FailureKernels>();
    const auto kernel = measure_ == Measure::entropy ? table.minority : table.any_failure;
    const Index words = std::clamp<Index>((1 << 17) / (lists.total_size() + 1), 32, 1024) / 8 * 8;
    ThreadTotals totals(n_subsets);
    parallel_ranges(failures_.n_words(), words, [&](Index begin, Index end, int thread) {
      const FailureWords part{failures_.bits(), failures_.fixed_weights().data(), {begin, end}};
      for (Index r = 0; r < n_subsets; ++r) {
        totals.of(thread)[r] += kernel(part, lists[r].data(), std::ssize(lists[r]));
      }
    });
    return totals;
  }

  Failures failures_;
  Measure measure_;
};

}  // namespace

std::unique_ptr<Objective> make_diversity(VoteView votes, const Truth& truth, Measure measure) {
  Failures failures(votes, truth);
  if (measure == Measure::entropy || measure == Measure::coincident_failure) {
    return std::make_unique<SampleObjective>(std::move(failures), measure);
  }
  const std::vector<double> errors(failures.errors().begin(), failures.errors().end());
  if (needs_each_pair(measure)) {
    const auto term = [=](const PairTable& table) { return measure_of(measure, table); };
    return make_on_pairs(form_of(failures, errors, 1, term), votes.cols, false, mean_over_pairs);
  }
  const auto total = static_cast<double>(failures.fixed_weights().total());
  return make_on_pairs(form_of(failures, errors, total, std::mem_fn(&PairTable::d)), votes.cols,
                       higher_is_more_diverse(measure), [=](const QuadraticForm::Sums& sums) {
                         return measure_of(measure,
                                           FailureSums{sums.size, total, sums.members, sums.pairs});
                       });
}

std::unique_ptr<Objective> make_compound(VoteView votes, const Truth& truth, Measure measure) {
  const Failures failures(votes, truth);
  QuadraticForm form = form_of(failures, log_errors(failures), -std::log(min_factor(failures)),
                               LogSimilarity(failures, measure));
  return make_on_pairs(std::move(form), votes.cols, false, compound_of_sums);
}

std::unique_ptr<Objective> make_pair_mean(VoteView votes, const Truth& truth,
                                          MatrixView<const double> values, bool maximized) {
  const Failures failures(votes, truth);
  const std::vector<double> errors(failures.errors().begin(), failures.errors().end());
  QuadraticForm form(errors, check_pair_values(values, votes.cols));
  set_pairs(form, values, std::identity{});
  return make_on_pairs(std::move(form), votes.cols, maximized, mean_over_pairs);
}

std::unique_ptr<Objective> make_pair_compound(VoteView votes, const Truth& truth,
                                              MatrixView<const double> similarities) {
  const Failures failures(votes, truth);
  check_pair_values(similarities, votes.cols);
  const double floor = min_factor(failures);
  QuadraticForm form(log_errors(failures), -std::log(floor));
  set_pairs(form, similarities,
            [=](double value) { return std::log(std::clamp(value, floor, 1.0)); });
  return make_on_pairs(std::move(form), votes.cols, false, compound_of_sums);
}

}  // namespace eoc
