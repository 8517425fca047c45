// What the genetic searches share: individuals and their breeding.
#pragma once

#include <cmath>

#include "eoc/random.hpp"
#include "eoc/selection/genetic.hpp"

namespace eoc {

class Population {
 public:
  Population(Index n_individuals, Index n_members)
      : losses(n_individuals),
        sizes(n_individuals),
        n_words_(subset_words(n_members)),
        words_(n_individuals * n_words_) {}

  Index size() const { return std::ssize(sizes); }
  Index n_words() const { return n_words_; }
  std::span<std::uint64_t> operator[](Index i) { return {&words_[i * n_words_], size_t(n_words_)}; }
  Subset operator[](Index i) const { return {&words_[i * n_words_], size_t(n_words_)}; }
  void copy(Index to, const Population& source, Index from);
  // Ties go to the smaller ensemble, and then to the earlier one.
  Index best() const;

  std::vector<double> losses;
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

}  // namespace eoc
