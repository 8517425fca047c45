#include "eoc/ecoc/evolve.hpp"

#include <algorithm>
#include <cmath>

#include "eoc/buffer.hpp"
#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"
#include "eoc/random.hpp"
#include "kernels/code_bits.hpp"

namespace eoc {
namespace {

// Scoring one code is not interruptible, and takes time in proportion to this.
constexpr double kMaxWordPairs = 1e9;
constexpr double kWordPairsPerTask = 1e5;
// Most hopeless children have a close pair among this many rows.
constexpr Index kScreenedRows = 16;

struct Individual {
  double score;
  Buffer<std::uint64_t> columns;
};

Index words_for(Index count, Index length) {
  return round_up(count, kStringsPerGroup) * ceil_div(length, 64);
}

BitStrings as_strings(Buffer<std::uint64_t>& words, Index count, Index length) {
  return {words.data(), count, length, round_up(count, kStringsPerGroup)};
}

double n_pairs(Index count) { return 0.5 * static_cast<double>(count) * (count - 1); }

double word_pairs(Index n_classes, Index n_columns) {
  return n_pairs(n_classes) * ceil_div(n_columns, 64) +
         n_pairs(n_columns) * ceil_div(n_classes, 64);
}

class Evolution {
 public:
  Evolution(Index n_classes, Index n_columns, const EvolutionSettings& settings)
      : n_classes_(n_classes),
        n_columns_(n_columns),
        criterion_(settings.criterion),
        random_(settings.seed),
        parents_(settings.population_size,
                 {-1, Buffer<std::uint64_t>(words_for(n_columns, n_classes))}),
        offspring_(parents_),
        survivors_(parents_.size()),
        rows_(max_threads(), Buffer<std::uint64_t>(words_for(n_classes, n_columns))),
        grain_(1 + static_cast<Index>(kWordPairsPerTask / word_pairs(n_classes, n_columns))) {
    // Any offspring displaces these blank parents, and with even odds its bits are uniform.
    next_generation(0.5);
  }

  void next_generation(double mutation_probability) {
    const auto threshold = static_cast<std::uint64_t>(std::llround(mutation_probability * 0x1p32));
    const std::uint64_t key = random_.bits();
    parallel_ranges(std::ssize(parents_), grain_, [&](Index begin, Index end, int thread) {
      for (Index i = begin; i < end; ++i) {
        Individual& child = offspring_[i];
        kernel_.mutate(columns_of(parents_[i]), child.columns.data(), threshold, mix_bits(key + i));
        child.score =
            criterion_ == CodeCriterion::hamming ? hamming(child, thread) : diversity(child);
      }
    });
    keep_the_best();
  }

  double best_score() const { return parents_.front().score; }

  Code best_code() {
    const BitStrings columns = columns_of(parents_.front());
    Code code(n_classes_, n_columns_);
    for (Index r = 0; r < n_classes_; ++r) {
      for (Index c = 0; c < n_columns_; ++c) {
        code(r, c) = columns.words[r / 64 * columns.stride + c] >> r % 64 & 1 ? 1 : -1;
      }
    }
    return code;
  }

 private:
  BitStrings columns_of(Individual& individual) const {
    return as_strings(individual.columns, n_columns_, n_classes_);
  }

  // A child that cannot beat the worst parent is dropped, so its exact score is not needed.
  double hamming(Individual& child, int thread) {
    const Index columns_apart = kernel_.pair_distances(columns_of(child), true, -1).least;
    const Index hopeless = static_cast<Index>(parents_.back().score) - columns_apart;
    const auto rows_apart = [&](Index n_rows) {
      const BitStrings rows = as_strings(rows_[thread], n_rows, n_columns_);
      kernel_.transpose(columns_of(child), rows);
      return kernel_.pair_distances(rows, false, hopeless).least;
    };
    if (n_classes_ > kScreenedRows && rows_apart(kScreenedRows) <= hopeless) return -1;
    return static_cast<double>(columns_apart + rows_apart(n_classes_));
  }

  double diversity(Individual& child) const {
    const auto rows = static_cast<double>(kernel_.separated_pairs(columns_of(child)));
    const auto columns =
        static_cast<double>(kernel_.pair_distances(columns_of(child), true, -1).total);
    return 0.5 * (rows / (n_pairs(n_classes_) * n_columns_) +
                  columns / (n_pairs(n_columns_) * n_classes_));
  }

  // Merges the offspring into the sorted parents. On a tie the older individual stays.
  void keep_the_best() {
    contenders_.clear();
    for (Individual& child : offspring_) {
      if (child.score > parents_.back().score) contenders_.push_back(&child);
    }
    if (contenders_.empty()) return;
    std::ranges::sort(contenders_, [](const Individual* a, const Individual* b) {
      return a->score != b->score ? a->score > b->score : a < b;
    });
    auto parent = parents_.begin();
    auto child = contenders_.begin();
    for (Individual& survivor : survivors_) {
      const bool child_wins = child != contenders_.end() && (*child)->score > parent->score;
      std::swap(survivor, child_wins ? **child++ : *parent++);
    }
    // The displaced parents' storage goes to the places that the offspring left.
    for (auto moved = contenders_.begin(); moved != child; ++moved) std::swap(**moved, *parent++);
    parents_.swap(survivors_);
  }

  const CodeBitKernels& kernel_ = kernels<CodeBitKernels>();
  Index n_classes_;
  Index n_columns_;
  CodeCriterion criterion_;
  Random random_;
  std::vector<Individual> parents_;
  std::vector<Individual> offspring_;
  std::vector<Individual> survivors_;
  std::vector<Individual*> contenders_;
  std::vector<Buffer<std::uint64_t>> rows_;
  Index grain_;
};

}  // namespace

EvolvedCode evolve_code(Index n_classes, Index n_columns, const EvolutionSettings& settings) {
  require(n_classes >= 2 && n_columns >= 2 && n_classes <= kMaxClasses && n_columns <= INT32_MAX,
          "Evolving a code needs at least 2 classes and 2 columns; got ", n_classes, " and ",
          n_columns, ".");
  require(word_pairs(n_classes, n_columns) <= kMaxWordPairs, "A code of ", n_classes, " x ",
          n_columns, " is too large to evolve: classes x columns x (classes + columns) is limited",
          " to about ", 128 * kMaxWordPairs, ".");
  require(settings.population_size >= 1 && settings.n_generations >= 0 &&
              settings.mutation_probability >= 0 && settings.mutation_probability <= 1,
          "The population, generations or mutation probability are out of range.");
  require_memory(16.0 * settings.population_size * (words_for(n_columns, n_classes) + 16) +
                     8.0 * settings.n_generations,
                 "The evolution");
  Evolution evolution(n_classes, n_columns, settings);
  std::vector<double> history{evolution.best_score()};
  for (Index generation = 0; generation < settings.n_generations; ++generation) {
    poll_interrupt();
    evolution.next_generation(settings.mutation_probability);
    history.push_back(evolution.best_score());
  }
  return {evolution.best_code(), std::move(history)};
}

}  // namespace eoc
