#include "selection/rank_counter.hpp"

#include <algorithm>
#include <bit>

#include "eoc/parallel.hpp"

namespace eoc {
namespace {

constexpr int kDroppedBits = 10;
// Scores further than this many halvings below the highest share a bucket.
constexpr std::int64_t kOctaves = 24;

// In the order of the scores. The sign is dropped for the sake of a negative zero.
std::int64_t key_of(double score) {
  const std::uint64_t bits = std::bit_cast<std::uint64_t>(score) << 1;
  return static_cast<std::int64_t>((bits + (1 << kDroppedBits)) >> (kDroppedBits + 1));
}

constexpr Index kLookAhead = 12;
constexpr Index kLongPass = 1 << 18;

void poll_if_long(Index n_samples) {
  if (n_samples >= kLongPass) poll_interrupt();
}

}  // namespace

Index RankCounter::Buckets::of(std::int64_t key) const {
  return (std::clamp(key, low, high) - low) >> shift;
}

void RankCounter::set_positives(ScoredSamples positives) {
  const Index n = positives.count;
  std::int64_t lowest = key_of(positives.scores[0]), highest = lowest;
  for (Index i = 1; i < n; ++i) {
    lowest = std::min(lowest, key_of(positives.scores[i]));
    highest = std::max(highest, key_of(positives.scores[i]));
  }
  lowest = std::max(lowest, highest - (kOctaves << (52 - kDroppedBits)));
  const int shift =
      std::bit_width(std::uint64_t((highest - lowest) / std::min(8 * n, 2 * n + 4096)));
  const std::int64_t width = std::int64_t{1} << shift;
  const Buckets buckets = buckets_ = {lowest - width, highest + width, shift};

  starts_.assign(buckets.of(buckets.high) + 3, 0);
  for (Index i = 0; i < n; ++i) ++starts_[buckets.of(key_of(positives.scores[i])) + 2];
  Index sum = 0;
  for (Index& start : starts_) start = sum += start;
  poll_if_long(n);
  sorted_.resize(n);
  for (Index i = 0; i < n; ++i) {
    const std::int64_t key = key_of(positives.scores[i]);
    sorted_[starts_[buckets.of(key) + 1]++] = {key, positives.fixed_weights[i]};
  }
  poll_if_long(n);
  sort_within_buckets();
  above_.resize(n + 1);
  double weight = above_[n] = 0;
  for (Index i = n - 1; i >= 0; --i) above_[i] = weight += sorted_[i].weight;
}

void RankCounter::sort_within_buckets() {
  for (Index i = 1; i < std::ssize(sorted_); ++i) {
    if (sorted_[i - 1].key <= sorted_[i].key) continue;
    const Index bucket = buckets_.of(sorted_[i].key), begin = starts_[bucket],
                end = starts_[bucket + 1];
    if (end - begin > 24) {
      std::ranges::sort(sorted_.begin() + begin, sorted_.begin() + end, {}, &Keyed::key);
      poll_interrupt();
      continue;
    }
    const Keyed moving = sorted_[i];
    Index place = i;
    for (; place > begin && sorted_[place - 1].key > moving.key; --place)
      sorted_[place] = sorted_[place - 1];
    sorted_[place] = moving;
  }
}

template <class Visit, class Correct>
void RankCounter::rank(ScoredSamples others, Visit visit, Correct correct) {
  undecided_.resize(std::max<std::size_t>(undecided_.size(), others.count + 1));
  poll_if_long(others.count);
  const Buckets buckets = buckets_;
  const Index* starts = starts_.data();
  Keyed* next = undecided_.data();
  const bool exceeds_cache = std::ssize(sorted_) > 1 << 15;
  for (Index i = 0; i < others.count; ++i) {
    if (exceeds_cache && i + 2 * kLookAhead < others.count)
      __builtin_prefetch(starts + buckets.of(key_of(others.scores[i + 2 * kLookAhead])));
    const std::int64_t key = key_of(others.scores[i]);
    const Index bucket = buckets.of(key), begin = starts[bucket], end = starts[bucket + 1];
    visit(others.fixed_weights[i], end);
    *next = {key, others.fixed_weights[i]};
    next += begin != end;
  }
  for (const Keyed* other = undecided_.data(); other < next; ++other) {
    if ((next - other) % kLongPass == 0) poll_interrupt();
    if (exceeds_cache && next - other > 2 * kLookAhead) {
      __builtin_prefetch(starts + buckets.of(other[2 * kLookAhead].key));
      const Index ahead = starts[buckets.of(other[kLookAhead].key)];
      __builtin_prefetch(&sorted_[ahead]);
      __builtin_prefetch(&above_[ahead]);
    }
    const Index bucket = buckets.of(other->key), end = starts[bucket + 1];
    Index level = starts[bucket], higher = level;
    for (Index n = end - level; n > 1; n -= n / 2) {
      level += n / 2 * (sorted_[level + n / 2 - 1].key < other->key);
      higher += n / 2 * (sorted_[higher + n / 2 - 1].key <= other->key);
    }
    level += sorted_[level].key < other->key;
    higher += sorted_[higher].key <= other->key;
    correct(other->weight, end, level, higher);
  }
}

double RankCounter::wins_over(ScoredSamples others) {
  double wins = 0, close_wins = 0;
  rank(
      others, [&](double weight, Index end) { wins += weight * above_[end]; },
      [&](double weight, Index end, Index level, Index higher) {
        close_wins += weight * ((above_[level] + above_[higher]) / 2 - above_[end]);
      });
  return wins + close_wins;
}

double RankCounter::average_precision(std::initializer_list<ScoredSamples> negatives) {
  reaching_.assign(above_.size(), 0);
  for (const ScoredSamples& part : negatives) {
    rank(
        part, [&](double weight, Index end) { reaching_[end] += weight; },
        [&](double weight, Index end, Index, Index higher) {
          reaching_[end] -= weight;
          reaching_[higher] += weight;
        });
  }
  double sum = 0, false_positives = 0, counted = 0;
  for (Index i = std::ssize(sorted_) - 1; i >= 0; --i) {
    false_positives += reaching_[i + 1];
    // Positives with equal scores share one threshold.
    if (i > 0 && sorted_[i - 1].key == sorted_[i].key) continue;
    sum += (above_[i] - counted) * above_[i] / (above_[i] + false_positives);
    counted = above_[i];
  }
  return sum / above_[0];
}

}  // namespace eoc
