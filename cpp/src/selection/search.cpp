#include "eoc/selection/search.hpp"

#include <algorithm>
#include <cmath>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"

namespace eoc {

double Budget::cost_of(Subset subset) const {
  if (costs.empty()) return static_cast<double>(size_of(subset));
  double cost = 0;
  for_each_member(subset, [&](Index member) { cost += costs[member]; });
  return cost;
}

Budget Problem::checked_budget() const {
  const Index pool = n_members();
  require(validation == nullptr || validation->traits().n_members == pool,
          "The validation outputs must have the same ", pool, " members.");
  require(budget.costs.empty() || std::ssize(budget.costs) == pool, "Expected ", pool,
          " costs; got ", budget.costs.size(), ".");
  for (const double cost : budget.costs) {
    require(std::isfinite(cost) && cost >= 0, "Costs must be finite and not negative.");
  }
  Budget checked = budget;
  checked.min_members = std::min(pool, std::max(budget.min_members, objective.traits().min_size));
  checked.max_members = std::min(pool, budget.max_members);
  require(checked.min_members <= checked.max_members, "max_members is ", budget.max_members,
          ", but min_members or the objective asks for at least ", checked.min_members, ".");

  std::vector<double> costs(pool);
  for (Index member = 0; member < pool; ++member) costs[member] = budget.cost_of(member);
  std::ranges::sort(costs);
  double cheapest = 0;
  Index size = 0;
  for (; size < checked.min_members; ++size) cheapest += costs[size];
  require(budget.affords(cheapest), "max_cost is ", budget.max_cost, ", but the cheapest ",
          checked.min_members, " member(s) cost ", cheapest, ".");
  while (size < checked.max_members && budget.affords(cheapest += costs[size])) ++size;
  checked.max_members = size;
  return checked;
}

void Problem::report(Index done, Index total) const {
  poll_interrupt();
  if (progress) progress(done, total);
}

void History::record(const Problem& problem, double loss, double validation_loss, Index size) {
  objective.push_back(problem.objective.value_of(loss));
  if (problem.validation) validation.push_back(problem.objective.value_of(validation_loss));
  n_members.push_back(size);
}

}  // namespace eoc
