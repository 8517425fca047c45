#include "selection/front.hpp"

#include <algorithm>

namespace eoc {

void FrontArchive::offer(Subset subset, double loss, double cost) {
  const auto costlier = std::ranges::upper_bound(entries_, cost, {}, &Entry::cost);
  if (costlier != entries_.begin()) {
    const Entry& rival = costlier[-1];
    if (rival.loss < loss) return;
    if (rival.loss == loss && (rival.cost < cost || size_of(rival.subset) <= size_of(subset)))
      return;
  }
  const auto first = std::ranges::lower_bound(entries_, cost, {}, &Entry::cost);
  const auto last =
      std::find_if(first, entries_.end(), [&](const Entry& entry) { return entry.loss < loss; });
  entries_.insert(entries_.erase(first, last), {cost, loss, {subset.begin(), subset.end()}});
}

void FrontArchive::conclude(const Problem& problem, Selection& result) const {
  for (const Entry& entry : entries_) {
    result.front.subsets.insert(result.front.subsets.end(), entry.subset.begin(),
                                entry.subset.end());
    result.front.values.push_back(problem.objective.value_of(entry.loss));
    result.front.costs.push_back(entry.cost);
  }
  result.weights = equal_weights(entries_.back().subset, problem.n_members());
  result.value = result.front.values.back();
}

}  // namespace eoc
