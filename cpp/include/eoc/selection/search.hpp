// What all searches take and give.
//
// A search proposes ensembles and an objective scores them; neither knows the other's kind. The
// genetic and exhaustive searches pass batches of subsets as bit masks, and the greedy search asks
// a Growth what each addition would do. An objective builds its tables once, and makes use of the
// likeness of the ensembles that it is given together. docs/methods/selection.md describes each.
#pragma once

#include <functional>
#include <limits>

#include "eoc/selection/objective.hpp"

namespace eoc {

struct Budget {
  Index min_members = 1;
  Index max_members = std::numeric_limits<Index>::max();
  // One for each member. If empty, a member costs 1.
  std::span<const double> costs = {};
  double max_cost = std::numeric_limits<double>::infinity();

  double cost_of(Index member) const { return costs.empty() ? 1 : costs[member]; }
  double cost_of(Subset subset) const;
  // Allows for rounding, so that costs of 0.1 and 0.2 fit a budget of 0.3.
  bool affords(double cost) const { return cost <= max_cost * (1 + 1e-12); }
};

struct Problem {
  Objective& objective;
  // The same objective on other samples. If given, it chooses among what the search finds.
  Objective* validation = nullptr;
  Budget budget = {};
  std::function<void(Index done, Index total)> progress = {};

  Index n_members() const { return objective.traits().n_members; }
  // The budget with its sizes brought within the pool's. Throws if no ensemble can meet it.
  Budget checked_budget() const;
  // Also notices an interrupt.
  void report(Index done, Index total) const;
};

// One entry for each step of a search. Values have their natural sign.
struct History {
  std::vector<double> objective;
  std::vector<double> validation;
  std::vector<Index> n_members;
  // From the greedy search only: the member added, and in which bag.
  std::vector<Index> members;
  std::vector<Index> bags;

  void record(const Problem& problem, double loss, double validation_loss, Index size);
};

// The ensembles that no other beats on both value and cost, cheapest first.
struct Front {
  std::vector<std::uint64_t> subsets;
  std::vector<double> values;
  std::vector<double> costs;
};

struct Selection {
  // One for each member; they sum to 1.
  std::vector<double> weights;
  // On the validation samples, if there are any.
  double value = 0;
  History history;
  Front front;
};

}  // namespace eoc
