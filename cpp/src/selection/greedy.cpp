#include "eoc/selection/greedy.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "eoc/checks.hpp"
#include "eoc/diversity/labelled.hpp"
#include "eoc/random.hpp"

namespace eoc {
namespace {

// Losses that differ by rounding alone are a tie.
bool improves(double loss, double best) { return loss + 1e-14 + 1e-12 * std::abs(loss) < best; }

// The members chosen so far, and which others the budget still allows.
class Basket {
 public:
  Basket(const Budget& budget, Index n_members) : budget_(budget), holds_(n_members) {}

  Index size() const { return size_; }
  bool holds(Index member) const { return holds_[member]; }
  bool can_add(Index member) const {
    return size_ < budget_.max_members && budget_.affords(cost_ + budget_.cost_of(member));
  }
  void add(Index member) {
    if (holds_[member]) return;
    holds_[member] = true;
    cost_ += budget_.cost_of(member);
    ++size_;
  }

 private:
  const Budget& budget_;
  std::vector<char> holds_;
  Index size_ = 0;
  double cost_ = 0;
};

// The members that are part of some ensemble of the minimum size within the budget.
std::vector<Index> affordable_members(const Budget& budget, Index n_members) {
  std::vector<Index> members(n_members);
  std::iota(members.begin(), members.end(), 0);
  std::ranges::stable_sort(members, {}, [&](Index member) { return budget.cost_of(member); });
  double others = 0;
  for (Index i = 0; i + 1 < budget.min_members; ++i) others += budget.cost_of(members[i]);
  while (!budget.affords(others + budget.cost_of(members.back()))) members.pop_back();
  std::ranges::sort(members);
  return members;
}

class GreedySearch {
 public:
  GreedySearch(const Problem& problem, const GreedyOptions& options)
      : problem_(problem),
        options_(options),
        budget_(problem.checked_budget()),
        repeats_(options.replace && !options.rank && problem.objective.traits().weighted) {
    require(options.n_rounds >= budget_.min_members, "n_rounds must be at least ",
            budget_.min_members, " for this objective; got ", options.n_rounds, ".");
    require(options.n_rounds <= kMaxJudgedMembers, "n_rounds must be at most ", kMaxJudgedMembers,
            "; got ", options.n_rounds, ".");
    require(options.n_bags >= 1 && options.bag_fraction > 0 && options.bag_fraction <= 1,
            "n_bags must be at least 1, and bag_fraction above 0 and at most 1.");
    require(options.n_bags == 1 || problem.objective.traits().weighted,
            "Bagging gives members weights, which this objective does not use; set n_bags=1.");
    require(budget_.min_members == problem.objective.traits().min_size,
            "Greedy selection takes no min_members.");
    result_.weights.resize(problem.n_members());
  }

  Selection run() {
    std::vector<Index> members = affordable_members(budget_, problem_.n_members());
    if (options_.n_bags == 1) {
      result_.value = problem_.objective.value_of(add_best_round(members, 0));
    } else {
      run_bags(members);
    }
    problem_.report(options_.n_bags * options_.n_rounds, options_.n_bags * options_.n_rounds);
    return std::move(result_);
  }

 private:
  void run_bags(std::vector<Index>& members) {
    Random random(options_.seed);
    const Index size =
        std::max<Index>(1, std::lround(options_.bag_fraction * double(members.size())));
    for (Index bag = 0; bag < options_.n_bags; ++bag) {
      random.shuffle(std::span(members));
      std::vector<Index> drawn(members.begin(), members.begin() + size);
      std::ranges::sort(drawn);
      add_best_round(drawn, bag);
    }
    keep_heaviest(members);
    Objective& deciding = problem_.validation ? *problem_.validation : problem_.objective;
    result_.value = deciding.value_of(deciding.score_weighted(result_.weights));
  }

  // Each bag meets the budget, but together they may not.
  void keep_heaviest(std::vector<Index>& members) {
    std::vector<double>& weights = result_.weights;
    std::ranges::sort(members, {},
                      [&](Index member) { return std::pair(-weights[member], member); });
    Basket basket(budget_, problem_.n_members());
    double total = 0;
    for (const Index member : members) {
      if (!basket.can_add(member)) weights[member] = 0;
      if (weights[member] > 0) basket.add(member);
      total += weights[member];
    }
    for (double& weight : weights) weight /= total;
  }

  // Grows an ensemble from these members, adds its best round's weights and returns that loss.
  double add_best_round(std::vector<Index> members, Index bag) {
    const auto growth = problem_.objective.grow();
    const auto validation = problem_.validation ? problem_.validation->grow() : nullptr;
    if (options_.rank) rank(members, *growth);
    Basket basket(budget_, problem_.n_members());
    std::vector<Index> path;
    Index best_length = 0;
    double best = 0;
    for (Index round = 0; round < options_.n_rounds; ++round) {
      problem_.report(bag * options_.n_rounds + round, options_.n_bags * options_.n_rounds);
      std::erase_if(members,
                    [&](Index m) { return basket.holds(m) ? !repeats_ : !basket.can_add(m); });
      if (members.empty()) break;
      if (round > 0) growth->add(path.back());
      if (round > 0 && validation) validation->add(path.back());
      const auto [member, loss] =
          best_addition(std::span(members).first(options_.rank ? 1 : members.size()), *growth);
      const double deciding = validation ? best_addition({&member, 1}, *validation).second : loss;
      path.push_back(member);
      basket.add(member);
      if (basket.size() < budget_.min_members) continue;
      result_.history.record(problem_, loss, deciding, basket.size());
      result_.history.members.push_back(member);
      result_.history.bags.push_back(bag);
      if (best_length == 0 || improves(deciding, best))
        std::tie(best, best_length) = std::pair(deciding, round + 1);
    }
    std::vector<Index> counts(problem_.n_members());
    for (Index i = 0; i < best_length; ++i) ++counts[path[i]];
    for (Index m = 0; m < std::ssize(counts); ++m)
      result_.weights[m] += double(counts[m]) / double(best_length);
    return best;
  }

  std::pair<Index, double> best_addition(std::span<const Index> candidates, Growth& growth) {
    losses_.resize(candidates.size());
    growth.score_additions(candidates, losses_);
    const double lowest = std::ranges::min(losses_);
    std::size_t i = 0;
    while (improves(lowest, losses_[i])) ++i;
    return {candidates[i], losses_[i]};
  }

  void rank(std::vector<Index>& members, Growth& empty) {
    losses_.resize(members.size());
    empty.score_additions(members, losses_);
    std::vector<double> own(problem_.n_members());
    for (std::size_t i = 0; i < members.size(); ++i) own[members[i]] = losses_[i];
    std::ranges::stable_sort(members, {}, [&](Index member) { return own[member]; });
  }

  const Problem& problem_;
  const GreedyOptions& options_;
  Budget budget_;
  bool repeats_;
  Selection result_;
  std::vector<double> losses_;
};

}  // namespace

Selection greedy_search(const Problem& problem, const GreedyOptions& options) {
  return GreedySearch(problem, options).run();
}

}  // namespace eoc
