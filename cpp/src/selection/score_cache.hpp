#pragma once

#include "selection/population.hpp"

namespace eoc {

// Scores populations, and remembers recent subsets: many children have been seen before.
class ScoreCache {
 public:
  explicit ScoreCache(Objective& objective);
  void score(Population& population);

 private:
  // Puts the subsets that no slot holds in batch_, and returns their number.
  template <class WordCount>
  Index collect_new(const Population& population, WordCount n_words);

  Objective& objective_;
  Index n_words_;
  // The subset in each slot of a direct-mapped cache.
  std::vector<std::uint64_t> keys_;
  // Where each slot's loss is in losses_: at the slot, or past the slots while it is in batch_.
  std::vector<std::int32_t> sources_;
  std::vector<double> losses_;

  std::vector<std::uint64_t> batch_;
  std::vector<std::int32_t> batch_slots_, individual_sources_;
};

}  // namespace eoc
