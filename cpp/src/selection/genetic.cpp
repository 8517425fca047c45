#include "eoc/selection/genetic.hpp"

#include <algorithm>
#include <optional>

#include "eoc/parallel.hpp"
#include "selection/population.hpp"
#include "selection/score_cache.hpp"

namespace eoc {
namespace {

// Generations of this many words together repay waking a second thread.
constexpr Index kWordsPerRun = 1 << 13;

class Evolution {
 public:
  Evolution(const Problem& problem, const GeneticOptions& options)
      : breeder_(problem, options),
        scores_(problem.objective),
        current_(options.population_size, problem.n_members()) {
    const double density =
        std::min(0.5, double(breeder_.budget().max_members) / double(problem.n_members()));
    for (Index i = 0; i < current_.size(); ++i) breeder_.draw(current_, i, density);
  }

  // Hands over the next generation, scored.
  void advance(Population& generation) {
    scores_.score(current_);
    std::swap(current_, generation);
    breeder_.breed(generation, generation.losses, current_);
    current_.copy(0, generation, generation.best());
  }

 private:
  Breeder breeder_;
  ScoreCache scores_;
  Population current_;
};

// Keeps the history, and the best individual on the samples that decide.
class Archive {
 public:
  explicit Archive(const Problem& problem) : problem_(problem), finalists_(2, problem.n_members()) {
    if (problem.validation) validation_.emplace(*problem.validation);
  }

  void review(Population& generation) {
    const Index elite = generation.best();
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

// The archive does not steer the search. So under an objective too light to occupy two threads, it
// reviews one run of generations while the next evolves.
Selection genetic_search(const Problem& problem, const GeneticOptions& options) {
  alignas(128) Evolution evolution(problem, options);
  alignas(128) Archive archive(problem);
  const bool is_light =
      problem.validation && problem.objective.traits().light && problem.validation->traits().light;
  const Index n_words = options.population_size * subset_words(problem.n_members());
  const Index run_length = is_light ? ceil_div(kWordsPerRun, n_words) : 1;
  std::vector evolving(run_length, Population(options.population_size, problem.n_members()));
  std::vector finished = evolving;
  for (Index done = 0, n_finished = 0; done < options.n_generations;) {
    const Index n_evolving = std::min(run_length, options.n_generations - done - n_finished);
    const auto step = [&](Index task, int) {
      for (Index i = 0; task == 0 && i < n_evolving; ++i) evolution.advance(evolving[i]);
      for (Index i = 0; task == 1 && i < n_finished; ++i) archive.review(finished[i]);
    };
    if (run_length > 1 && n_evolving > 0 && n_finished > 0) {
      parallel_for(2, step);
    } else {
      step(0, 0);
      step(1, 0);
    }
    for (Index i = 0; i < n_finished; ++i) problem.report(++done, options.n_generations);
    std::swap(evolving, finished);
    n_finished = n_evolving;
  }
  return archive.conclude();
}

}  // namespace eoc
