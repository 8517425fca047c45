#include "eoc/selection/genetic.hpp"

#include <algorithm>

#include "selection/population.hpp"

namespace eoc {

Selection genetic_search(const Problem& problem, const GeneticOptions& options) {
  const Index n_members = problem.n_members();
  Breeder breeder(problem, options);
  Scorer scorer(problem);
  Population population(options.population_size, n_members), children = population;
  const double density = std::min(0.5, double(breeder.budget().max_members) / double(n_members));
  for (Index i = 0; i < population.size(); ++i) breeder.draw(population, i, density);

  Selection result;
  // The archive's best, and its challenger.
  Population archive(2, n_members);
  std::vector<double> standings(population.size());
  for (Index generation = 1;; ++generation) {
    scorer.score(population);
    const Index elite = population.best(&Fitness::loss);
    const Index challenger = problem.validation ? population.best(&Fitness::deciding_loss) : elite;
    archive.copy(generation > 1, population, challenger);
    if (generation > 1 && archive.best(&Fitness::deciding_loss) == 1) archive.copy(0, archive, 1);
    result.history.record(problem, population.fitness[elite].loss,
                          population.fitness[challenger].deciding_loss, population.sizes[elite]);
    problem.report(generation, options.n_generations);
    if (generation == options.n_generations) break;

    for (Index i = 0; i < population.size(); ++i) standings[i] = population.fitness[i].loss;
    breeder.breed(population, standings, children);
    children.copy(0, population, elite);
    std::swap(population, children);
  }
  result.weights = equal_weights(archive[0], n_members);
  result.value = problem.objective.value_of(archive.fitness[0].deciding_loss);
  return result;
}

}  // namespace eoc
