// How often positive samples outscore others, without sorting the others.
#pragma once

#include <cstdint>
#include <vector>

#include "eoc/views.hpp"

namespace eoc {

// Scores are not negative. Those that differ by rounding alone tie.
struct ScoredSamples {
  const double* scores;
  const double* masses;
  Index count;
};

// Deals the positives into buckets by score. Most other samples then fall into an empty bucket,
// and one look-up ranks them.
class alignas(64) RankCounter {
 public:
  void set_positives(ScoredSamples positives);
  // The mass of the pairs in which the positive sample scores higher; a tie counts half.
  double wins_over(ScoredSamples others);

 private:
  struct Keyed {
    std::int64_t key;
    double mass;
  };

  struct Buckets {
    std::int64_t low, high;
    int shift;

    // The first and last buckets take the keys that are out of range.
    Index of(std::int64_t key) const;
  };

  void sort_within_buckets();

  Buckets buckets_;
  std::vector<Index> starts_;
  std::vector<Keyed> sorted_, undecided_;
  // The mass of the sorted positives from each one on.
  std::vector<double> above_;
};

}  // namespace eoc
