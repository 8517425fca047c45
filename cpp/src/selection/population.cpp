#include "selection/population.hpp"

#include <algorithm>
#include <cmath>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"

namespace eoc {
namespace {

Index scaled(std::uint64_t bits32, Index bound) {
  return Index(bits32 * std::uint64_t(bound) >> 32);
}

// The bits of word `w` that belong to the members before `end`.
std::uint64_t members_before(Index end, Index w) {
  return -std::uint64_t{w < end >> 6} |
         (((std::uint64_t{1} << (end & 63)) - 1) & -std::uint64_t{w == end >> 6});
}

}  // namespace

void Population::copy(Index to, const Population& source, Index from) {
  std::ranges::copy(source[from], (*this)[to].begin());
  losses[to] = source.losses[from];
  sizes[to] = source.sizes[from];
}

Index Population::best() const {
  Index best = 0, smallest = sizes[0];
  double lowest = losses[0];
  for (Index i = 1; i < size(); ++i) {
    const double value = losses[i];
    if ((value < lowest) | ((value == lowest) & (sizes[i] < smallest))) {
      best = i;
      lowest = value;
      smallest = sizes[i];
    }
  }
  return best;
}

Breeder::Breeder(const Problem& problem, const GeneticOptions& options)
    : n_members_(problem.n_members()),
      budget_(problem.checked_budget()),
      crossover_probability_(options.crossover_probability),
      mutation_probability_(options.mutation_probability.value_or(1 / double(n_members_))),
      random_(options.seed) {
  require(options.population_size >= 2 && options.population_size <= 1 << 20,
          "population_size must be between 2 and ", 1 << 20, "; got ", options.population_size,
          ".");
  require(options.n_generations >= 1, "n_generations must be at least 1.");
  require(crossover_probability_ >= 0 && crossover_probability_ <= 1 &&
              mutation_probability_ >= 0 && mutation_probability_ <= 1,
          "The probabilities of crossover and mutation must be between 0 and 1.");
  require_memory(double(options.population_size) * double(n_members_), "The population");
}

void Breeder::draw(Population& population, Index individual, double density) {
  const auto subset = population[individual];
  for (Index member = 0; member < n_members_; ++member) {
    subset[member >> 6] |= std::uint64_t{random_.chance(density)} << (member & 63);
  }
  repair(population, individual);
}

template <class WordCount>
void Breeder::cross(const Population& parents, std::span<const double> standings,
                    Population& children, WordCount n_words) {
  Random random = random_;
  const Index n_parents = parents.size(), n_children = children.size(), n_cuts = n_members_ - 1;
  const auto tournament = [&] {
    const std::uint64_t bits = random.bits();
    const Index a = scaled(bits >> 32, n_parents), b = scaled(bits & 0xffffffff, n_parents);
    const bool b_wins = (standings[b] < standings[a]) |
                        ((standings[b] == standings[a]) & (parents.sizes[b] < parents.sizes[a]));
    return parents[a + (b - a) * b_wins];
  };
  const auto crossing = static_cast<std::uint64_t>(crossover_probability_ * 0x1p32);
  for (Index i = 0; i < n_children; i += 2) {
    const Subset mother = tournament(), father = tournament();
    const std::uint64_t bits = random.bits();
    const Index cut = (1 + scaled(bits >> 32, n_cuts)) * ((bits & 0xffffffff) < crossing);
    const auto first = children[i], second = children[std::min(i + 1, n_children - 1)];
    for (Index w = 0; w < n_words; ++w) {
      const std::uint64_t swapped = (mother[w] ^ father[w]) & members_before(cut, w);
      first[w] = mother[w] ^ swapped;
      second[w] = father[w] ^ swapped;
    }
  }
  random_ = random;
}

void Breeder::breed(const Population& parents, std::span<const double> standings,
                    Population& children) {
  with_word_count(children.n_words(), [&](auto n_words) {
    cross(parents, standings, children, n_words);
    mutate(children);
    for (Index i = 0; i < children.size(); ++i) {
      const Index size = children.sizes[i] = size_of(children[i].first(n_words));
      if (size < budget_.min_members || size > budget_.max_members || limits_cost())
        repair(children, i);
    }
  });
}

// Draws the gaps between mutations, which are geometric, instead of one number for each gene.
void Breeder::mutate(Population& children) {
  if (mutation_probability_ < 1e-30) return;
  const double scale = 1 / std::log1p(-mutation_probability_);
  const Index n_genes = children.size() * n_members_;
  for (Index gene = -1, n_flips = 1;; ++n_flips) {
    if (n_flips % (1 << 16) == 0) poll_interrupt();
    gene += 1 + Index(std::min(std::log(1 - random_.uniform()) * scale, double(n_genes)));
    if (gene >= n_genes) return;
    flip(children[gene / n_members_], gene % n_members_);
  }
}

void Breeder::repair(Population& population, Index individual) {
  const auto subset = population[individual];
  Index size = size_of(subset);
  for (; size < budget_.min_members; ++size) flip(subset, pick(subset, false, n_members_ - size));
  for (; size > budget_.max_members; --size) flip(subset, pick(subset, true, size));
  if (limits_cost()) meet_cost(subset, size);
  population.sizes[individual] = size;
  if (individual % 64 == 63) poll_interrupt();
}

// Drops random members and, at the minimum size, trades the costliest for cheaper ones.
void Breeder::meet_cost(std::span<std::uint64_t> subset, Index& size) {
  double cost = budget_.cost_of(subset);
  for (; size > budget_.min_members && !budget_.affords(cost); --size) {
    const Index member = pick(subset, true, size);
    flip(subset, member);
    cost -= budget_.costs[member];
    if (budget_.affords(cost)) cost = budget_.cost_of(subset);
  }
  while (size == budget_.min_members && !budget_.affords(budget_.cost_of(subset))) {
    Index costliest = -1;
    for_each_member(subset, [&](Index member) {
      if (costliest < 0 || budget_.costs[member] > budget_.costs[costliest]) costliest = member;
    });
    std::vector<Index> cheaper;
    for (Index member = 0; member < n_members_; ++member) {
      if (budget_.costs[member] < budget_.costs[costliest] && !contains(subset, member)) {
        cheaper.push_back(member);
      }
    }
    // These are then the cheapest members, which only rounding can have put over the budget.
    if (cheaper.empty()) return;
    flip(subset, costliest);
    flip(subset, cheaper[random_.below(std::ssize(cheaper))]);
  }
}

Index Breeder::pick(Subset subset, bool included, Index count) {
  Index rank = random_.below(count);
  for (Index w = 0;; ++w) {
    std::uint64_t word = included ? subset[w] : ~subset[w];
    if (const Index n = count_bits(word); rank >= n) {
      rank -= n;
      continue;
    }
    for (; rank > 0; --rank) word &= word - 1;
    return w * 64 + std::countr_zero(word);
  }
}

}  // namespace eoc
