#include "eoc/selection/genetic.hpp"

#include <algorithm>
#include <optional>

#include "selection/population.hpp"
#include "selection/score_cache.hpp"

namespace eoc {
namespace {

// Keeps the history, and the best individual on the samples that decide.
class Archive {
 public:
  explicit Archive(const Problem& problem) : problem_(problem), finalists_(2, problem.n_members()) {
    if (problem.validation) validation_.emplace(*problem.validation);
  }

  // Replaces the generation's losses by those on the validation samples.
  void review(Population& generation, Index elite) {
    const double loss = generation.losses[elite];
    if (validation_) validation_->score(generation);
    const Index challenger = validation_ ? generation.best() : elite;
    const bool is_first = history_.objective.empty();
    finalists_.copy(1, generation, challenger);
    if (is_first || finalists_.best() == 1) finalists_.copy(0, finalists_, 1);
    history_.record(problem_, loss, generation.losses[challenger], generation.sizes[elite]);
  }

  Selection conclude() {
    return {equal_weights(finalists_[0], problem_.n_members()),
            problem_.objective.value_of(finalists_.losses[0]),
            std::move(history_),
            {}};
  }

 private:
  const Problem& problem_;
  std::optional<ScoreCache> validation_;
  // The best so far, and its challenger.
  Population finalists_;
  History history_;
};

}  // namespace

Selection genetic_search(const Problem& problem, const GeneticOptions& options) {
  Breeder breeder(problem, options);
  ScoreCache scores(problem.objective);
  Archive archive(problem);
  Population parents(options.population_size, problem.n_members()), children = parents;
  const double density =
      std::min(0.5, double(breeder.budget().max_members) / double(problem.n_members()));
  for (Index i = 0; i < parents.size(); ++i) breeder.draw(parents, i, density);
  for (Index generation = 1; generation <= options.n_generations; ++generation) {
    scores.score(parents);
    const Index elite = parents.best();
    breeder.breed(parents, parents.losses, children);
    children.copy(0, parents, elite);
    archive.review(parents, elite);
    std::swap(parents, children);
    problem.report(generation, options.n_generations);
  }
  return archive.conclude();
}

}  // namespace eoc
