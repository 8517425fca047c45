// NSGA-II (Deb, Pratap, Agarwal and Meyarivan, 2002) on the loss and the cost.
#include <algorithm>
#include <numeric>
#include <utility>

#include "eoc/selection/genetic.hpp"
#include "selection/front.hpp"
#include "selection/population.hpp"

namespace eoc {
namespace {

struct Point {
  double cost, loss;
  Index individual;
  // The number of its front, plus a fraction that grows with crowding.
  double standing = 0;
};

void set_standings(std::span<Point*> front, Index rank) {
  const double cost_range = front.back()->cost - front.front()->cost;
  const double loss_range = front.front()->loss - front.back()->loss;
  for (Index i = 0; i < std::ssize(front); ++i) {
    front[i]->standing = double(rank);
    if (i == 0 || i + 1 == std::ssize(front)) continue;
    const double room = (front[i + 1]->cost - front[i - 1]->cost) / cost_range +
                        (front[i - 1]->loss - front[i + 1]->loss) / loss_range;
    front[i]->standing += 0.9 - room / 4;
  }
}

// Sorts by standing. A copy of a point falls into a later front, which keeps the population varied.
void rank_points(std::vector<Point>& points) {
  std::ranges::sort(points, {},
                    [](const Point& p) { return std::tuple(p.cost, p.loss, p.individual); });
  std::vector<double> lowest;
  std::vector<Index> ranks, starts(points.size() + 2);
  for (const Point& point : points) {
    const Index rank = std::ranges::upper_bound(lowest, point.loss) - lowest.begin();
    if (rank == std::ssize(lowest)) lowest.emplace_back();
    lowest[rank] = point.loss;
    ranks.push_back(rank);
    ++starts[rank + 2];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Point*> fronts(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) fronts[starts[ranks[i] + 1]++] = &points[i];
  for (Index rank = 0; rank < std::ssize(lowest); ++rank) {
    set_standings(std::span(fronts).subspan(starts[rank], starts[rank + 1] - starts[rank]), rank);
  }
  std::ranges::sort(points, {}, [](const Point& p) { return std::pair(p.standing, p.individual); });
}

}  // namespace

Selection pareto_search(const Problem& problem, const GeneticOptions& options) {
  Breeder breeder(problem, options);
  Scorer scorer(problem);
  const Budget& budget = breeder.budget();
  const Index size = options.population_size;
  Population children(size, problem.n_members()), parents = children, survivors = children;
  for (Index i = 0; i < size; ++i) {
    // Small ensembles differ most from one size to the next, so they get more of the start.
    const double share = (double(i) + 0.5) / double(size);
    breeder.draw(children, i,
                 share * share * double(budget.max_members) / double(problem.n_members()));
  }

  Selection result;
  FrontArchive archive;
  std::vector<Point> points;
  std::vector<double> standings(size);
  for (Index generation = 1;; ++generation) {
    scorer.score(children);
    for (Index i = 0; i < size; ++i) {
      points.push_back({budget.cost_of(children[i]), children.fitness[i].loss, size + i});
      archive.offer(children[i], children.fitness[i].deciding_loss, points.back().cost);
    }
    rank_points(points);
    points.resize(size);
    for (Index i = 0; i < size; ++i) {
      const Index from = std::exchange(points[i].individual, i);
      survivors.copy(i, from < size ? parents : children, from % size);
      standings[i] = points[i].standing;
    }
    std::swap(parents, survivors);
    const Index elite = parents.best(&Fitness::loss),
                challenger = children.best(&Fitness::deciding_loss);
    result.history.record(problem, parents.fitness[elite].loss,
                          children.fitness[challenger].deciding_loss, parents.sizes[elite]);
    problem.report(generation, options.n_generations);
    if (generation == options.n_generations) break;
    breeder.breed(parents, standings, children);
  }
  archive.conclude(problem, result);
  return result;
}

}  // namespace eoc
