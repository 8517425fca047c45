// How often positive samples outscore others, without sorting the others.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "eoc/views.hpp"

namespace eoc {

// Scores are not negative. Those that differ by rounding alone tie.
struct ScoredSamples {
  const double* scores;
  const double* fixed_weights;
  Index count;
};

// Deals the positives into buckets by score. Most other samples then fall into an empty bucket,
// and one look-up ranks them.
class alignas(64) RankCounter {
 public:
  void set_positives(ScoredSamples positives);
  // The weight of the pairs in which the positive sample scores higher; a tie counts half.
  double wins_over(ScoredSamples others);
  // The mean, over the positives, of the precision at a threshold of their own score.
  double average_precision(std::initializer_list<ScoredSamples> negatives);

 private:
  struct Keyed {
    std::int64_t key;
    double weight;
  };

  struct Buckets {
    std::int64_t low, high;
    int shift;

    // The first and last buckets take the keys that are out of range.
    Index of(std::int64_t key) const;
  };

  void sort_within_buckets();
  // Calls visit(weight, end) for each sample, where `end` is the position of the first positive in
  // a later bucket. If the sample's bucket has positives, also calls correct(weight, end, level,
  // higher), with the first positive that is not below the sample and the first that is above it.
  template <class Visit, class Correct>
  void rank(ScoredSamples others, Visit visit, Correct correct);

  Buckets buckets_;
  std::vector<Index> starts_;
  std::vector<Keyed> sorted_, undecided_;
  // The weight of the sorted positives from each one on.
  std::vector<double> above_;
  // The weight of the negatives that reach the scores of exactly this many positives.
  std::vector<double> reaching_;
};

}  // namespace eoc
