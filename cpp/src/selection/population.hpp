// What the genetic searches share: individuals, their breeding and their scoring.
#pragma once

#include <cmath>

#include "eoc/random.hpp"
#include "eoc/selection/genetic.hpp"

namespace eoc {

struct Fitness {
  double loss;
  // The loss on the samples that choose the result: the validation ones, if there are any.
  double deciding_loss;
};

class Population {
 public:
  Population(Index n_individuals, Index n_members)
      : fitness(n_individuals),
        sizes(n_individuals),
        n_words_(subset_words(n_members)),
        words_(n_individuals * n_words_) {}

  Index size() const { return std::ssize(sizes); }
  Index n_words() const { return n_words_; }
  std::span<std::uint64_t> operator[](Index i) { return {&words_[i * n_words_], size_t(n_words_)}; }
  Subset operator[](Index i) const { return {&words_[i * n_words_], size_t(n_words_)}; }
  void copy(Index to, const Population& source, Index from);
  // Ties go to the smaller ensemble, and then to the earlier one.
  Index best(double Fitness::* loss) const;

  std::vector<Fitness> fitness;
  std::vector<Index> sizes;

 private:
  Index n_words_;
  std::vector<std::uint64_t> words_;
};

// Every individual that it makes meets the budget.
class Breeder {
 public:
  Breeder(const Problem& problem, const GeneticOptions& options);

  const Budget& budget() const { return budget_; }
  // Each member is included with this probability.
  void draw(Population& population, Index individual, double density);
  // Parents win binary tournaments by having the lower standing, and then the fewer members.
  void breed(const Population& parents, std::span<const double> standings, Population& children);

 private:
  template <class WordCount>
  void cross(const Population& parents, std::span<const double> standings, Population& children,
             WordCount n_words);
  void mutate(Population& children);
  void repair(Population& population, Index individual);
  bool limits_cost() const { return !budget_.costs.empty() && std::isfinite(budget_.max_cost); }
  void meet_cost(std::span<std::uint64_t> subset, Index& size);
  // A random one of the `count` members that are in the subset, or of those that are not.
  Index pick(Subset subset, bool included, Index count);

  Index n_members_;
  Budget budget_;
  double crossover_probability_, mutation_probability_;
  Random random_;
};

// Scores populations, and remembers recent subsets: most children have been seen before.
class Scorer {
 public:
  explicit Scorer(const Problem& problem);
  void score(Population& population);

 private:
  // Puts the subsets that no slot holds in batch_, and returns their number.
  template <class WordCount>
  Index collect_new(Population& population, WordCount n_words);

  const Problem& problem_;
  Index n_words_;
  // The subset in each slot of a direct-mapped cache.
  std::vector<std::uint64_t> keys_;
  // Where each slot's fitness is in answers_: at the slot, or past the slots while it is in batch_.
  std::vector<std::int32_t> sources_;
  std::vector<Fitness> answers_;

  std::vector<std::uint64_t> batch_;
  std::vector<Index> batch_slots_;
  // Each individual's source.
  std::vector<Index> rows_;
  std::vector<double> losses_, deciding_losses_;
};

}  // namespace eoc
