#include "eoc/selection/exhaustive.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "eoc/checks.hpp"
#include "selection/front.hpp"

namespace eoc {
namespace {

Index count_subsets(Index n_members, const Budget& budget) {
  double total = 0;
  for (Index size = budget.min_members; size <= budget.max_members; ++size) {
    double ways = 1;
    for (Index i = 0; i < std::min(size, n_members - size) && ways < 1e30; ++i) {
      ways = ways * double(n_members - i) / double(i + 1);
    }
    total += ways;
  }
  require(total <= kMaxExhaustiveSubsets, "An exhaustive search of ", n_members,
          " members has too many subsets to score; the limit is ", kMaxExhaustiveSubsets,
          ". Lower max_members, or use the genetic or greedy search.");
  return static_cast<Index>(total);
}

// Steps through the subsets of one size in lexicographic order.
class Combinations {
 public:
  Combinations(Index n_members, Index size)
      : n_members_(n_members), members_(size), subset_(subset_words(n_members)) {
    std::iota(members_.begin(), members_.end(), 0);
    for (const Index member : members_) flip(subset_, member);
  }

  Subset current() const { return subset_; }

  bool advance() {
    const Index size = std::ssize(members_);
    Index first = size - 1;
    while (first >= 0 && members_[first] == n_members_ - size + first) --first;
    if (first < 0) return false;
    for (Index i = first, next = members_[first] + 1; i < size; ++i, ++next) {
      flip(subset_, std::exchange(members_[i], next));
      flip(subset_, next);
    }
    return true;
  }

 private:
  Index n_members_;
  std::vector<Index> members_;
  std::vector<std::uint64_t> subset_;
};

class ExhaustiveSearch {
 public:
  explicit ExhaustiveSearch(const Problem& problem)
      : problem_(problem),
        budget_(problem.checked_budget()),
        n_words_(subset_words(problem.n_members())),
        total_(count_subsets(problem.n_members(), budget_)),
        best_(budget_.max_members + 1) {}

  Selection run() {
    for (Index size = budget_.min_members; size <= budget_.max_members; ++size) {
      Combinations subsets(problem_.n_members(), size);
      do {
        const Subset subset = subsets.current();
        const double cost = budget_.cost_of(subset);
        if (budget_.affords(cost)) {
          for (const std::uint64_t word : subset) batch_.push_back(word);
          pending_.push_back({size, cost});
        }
        if (++done_ % kLargestBatch == 0) score_batch();
      } while (subsets.advance());
    }
    score_batch();
    return conclude();
  }

 private:
  struct Best {
    double loss = 0;
    std::vector<std::uint64_t> subset;
  };

  void score_batch() {
    const SubsetBatch batch{batch_.data(), std::ssize(pending_), n_words_};
    losses_.resize(batch.rows);
    if (batch.rows > 0) problem_.objective.score(batch, losses_);
    for (Index r = 0; r < batch.rows; ++r) {
      const Subset subset = subset_at(batch, r);
      const auto [size, cost] = pending_[r];
      const bool is_best = best_[size].subset.empty() || losses_[r] < best_[size].loss;
      if (is_best) best_[size] = {losses_[r], {subset.begin(), subset.end()}};
      if (is_best || !budget_.costs.empty()) front_.offer(subset, losses_[r], cost);
    }
    batch_.clear();
    pending_.clear();
    problem_.report(done_, total_);
  }

  // Offers the subset to the archive with its loss on the validation samples.
  double validate(Subset subset, FrontArchive& archive) const {
    double loss;
    problem_.validation->score({subset.data(), 1, n_words_}, {&loss, 1});
    archive.offer(subset, loss, budget_.cost_of(subset));
    return loss;
  }

  Selection conclude() const {
    Selection result;
    FrontArchive validated;
    for (const auto& [loss, subset] : best_) {
      if (subset.empty()) continue;
      const double deciding = problem_.validation ? validate(subset, validated) : loss;
      result.history.record(problem_, loss, deciding, size_of(subset));
    }
    if (problem_.validation && !budget_.costs.empty()) {
      front_.for_each([&](Subset subset) { validate(subset, validated); });
    }
    (problem_.validation ? validated : front_).conclude(problem_, result);
    return result;
  }

  const Problem& problem_;
  Budget budget_;
  Index n_words_, total_, done_ = 0;
  std::vector<std::uint64_t> batch_;
  std::vector<std::pair<Index, double>> pending_;
  std::vector<double> losses_;
  std::vector<Best> best_;
  FrontArchive front_;
};

}  // namespace

Selection exhaustive_search(const Problem& problem) { return ExhaustiveSearch(problem).run(); }

}  // namespace eoc
