// NSGA-II (Deb, Pratap, Agarwal and Meyarivan, 2002) on the loss and the cost.
#include <algorithm>
#include <numeric>
#include <utility>

#include "eoc/selection/genetic.hpp"
#include "selection/front.hpp"
#include "selection/population.hpp"
#include "selection/score_cache.hpp"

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
    const double crowding_distance = (front[i + 1]->cost - front[i - 1]->cost) / cost_range +
                                     (front[i - 1]->loss - front[i + 1]->loss) / loss_range;
    front[i]->standing += 0.9 - crowding_distance / 4;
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

class Survivors {
 public:
  explicit Survivors(const Population& shape)
      : population_(shape), next_(shape), standings_(shape.size()) {}

  const Population& population() const { return population_; }
  std::span<const double> standings() const { return standings_; }

  // Keeps the better half of themselves and the children.
  void admit(const Population& children, const Budget& budget) {
    const Index size = children.size();
    for (Index i = 0; i < size; ++i)
      points_.push_back({budget.cost_of(children[i]), children.losses[i], size + i});
    rank_points(points_);
    points_.resize(size);
    for (Index i = 0; i < size; ++i) {
      const Index from = std::exchange(points_[i].individual, i);
      next_.copy(i, from < size ? population_ : children, from % size);
      standings_[i] = points_[i].standing;
    }
    std::swap(population_, next_);
  }

 private:
  Population population_, next_;
  std::vector<Point> points_;
  std::vector<double> standings_;
};

}  // namespace

Selection pareto_search(const Problem& problem, const GeneticOptions& options) {
  Breeder breeder(problem, options);
  ScoreCache scores(problem.objective);
  std::optional<ScoreCache> validation;
  if (problem.validation) validation.emplace(*problem.validation);
  const Budget& budget = breeder.budget();
  const Index size = options.population_size;
  Population children(size, problem.n_members());
  for (Index i = 0; i < size; ++i) {
    // Small ensembles differ most from one size to the next, so they get more of the start.
    const double fraction = (double(i) + 0.5) / double(size);
    breeder.draw(children, i,
                 fraction * fraction * double(budget.max_members) / double(problem.n_members()));
  }

  Selection result;
  FrontArchive archive;
  Survivors survivors(children);
  for (Index generation = 1;; ++generation) {
    scores.score(children);
    survivors.admit(children, budget);
    if (validation) validation->score(children);
    for (Index i = 0; i < size; ++i)
      archive.offer(children[i], children.losses[i], budget.cost_of(children[i]));
    const Population& parents = survivors.population();
    const Index elite = parents.best();
    result.history.record(problem, parents.losses[elite], children.losses[children.best()],
                          parents.sizes[elite]);
    problem.report(generation, options.n_generations);
    if (generation == options.n_generations) break;
    breeder.breed(parents, survivors.standings(), children);
  }
  archive.conclude(problem, result);
  return result;
}

}  // namespace eoc
