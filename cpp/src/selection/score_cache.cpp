#include "selection/score_cache.hpp"

#include "eoc/parallel.hpp"

namespace eoc {
namespace {

constexpr int kSlotBits = 13;
constexpr Index kSlots = 1 << kSlotBits;

}  // namespace

// Slots start with the empty subset, which no individual is.
ScoreCache::ScoreCache(Objective& objective)
    : objective_(objective),
      n_words_(subset_words(objective.traits().n_members)),
      keys_(n_words_ * kSlots),
      sources_(kSlots) {}

// Whether a subset is new cannot be predicted, so this does not branch on it.
template <class WordCount>
Index ScoreCache::collect_new(const Population& population, WordCount n_words) {
  const std::uint64_t* subset = population[0].data();
  Index n_new = 0;
  for (Index i = 0, size = population.size(); i < size; ++i, subset += n_words) {
    std::uint64_t hash = 0, differing = 0;
    for (Index w = 0; w < n_words; ++w)
      hash = ((hash ^ hash >> 29) + subset[w]) * 0x9e3779b97f4a7c15;
    const auto slot = static_cast<Index>(hash >> (64 - kSlotBits));
    for (Index w = 0; w < n_words; ++w) {
      differing |= keys_[slot * n_words + w] ^ subset[w];
      batch_[n_new * n_words + w] = keys_[slot * n_words + w] = subset[w];
    }
    const bool is_new = differing != 0;
    individual_sources_[i] = sources_[slot] +=
        std::int32_t(kSlots + n_new - sources_[slot]) * is_new;
    batch_slots_[n_new] = static_cast<std::int32_t>(slot);
    n_new += is_new;
  }
  return n_new;
}

void ScoreCache::score(Population& population) {
  batch_.resize(population.size() * n_words_);
  batch_slots_.resize(population.size());
  individual_sources_.resize(population.size());
  losses_.resize(kSlots + population.size());
  const Index n_new = with_word_count(n_words_, [&](auto n) { return collect_new(population, n); });
  for (Index first = 0; first < n_new; first += kLargestBatch) {
    if (first > 0) poll_interrupt();
    const Index n = std::min(kLargestBatch, n_new - first);
    objective_.score({&batch_[first * n_words_], n, n_words_},
                     std::span(losses_).subspan(kSlots + first, n));
  }
  for (Index i = 0; i < population.size(); ++i)
    population.losses[i] = losses_[individual_sources_[i]];
  for (Index row = 0; row < n_new; ++row) {
    const std::int32_t slot = batch_slots_[row];
    losses_[slot] = losses_[kSlots + row];
    sources_[slot] = slot;
  }
}

}  // namespace eoc
