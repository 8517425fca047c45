// Neighbours' votes, counted for the classes that get any.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "eoc/scores.hpp"
#include "neighbors/training_set.hpp"

namespace eoc::neighbors {

// The classes that a member gives any probability to.
struct SparseProbabilities {
  std::span<const ClassCode> classes;
  std::span<const double> values;

  ClassCode winner() const {
    std::size_t best = 0;
    for (std::size_t i = 1; i < classes.size(); ++i) {
      const bool better =
          (values[i] > values[best]) | ((values[i] == values[best]) & (classes[i] < classes[best]));
      best = better ? i : best;
    }
    return classes[best];
  }
};

class VoteCounter {
 public:
  VoteCounter(const TrainingSet& training, Index n_classes)
      : training_(training),
        slots_(n_classes, -1),
        classes_(n_classes + 1),
        totals_(n_classes),
        probabilities_(n_classes) {}

  void start(const std::int64_t* rows, const double* distances, bool distance_weighted) {
    for (Index i = 0; i < n_voted_; ++i) slots_[classes_[i]] = -1, totals_[i] = 0;
    n_voted_ = n_counted_ = 0;
    rows_ = rows;
    distances_ = distances;
    distance_weighted_ = distance_weighted;
  }

  // The vote of the first k neighbours. Within one start, k may not fall.
  SparseProbabilities extend_to(Index k) {
    Index n_voted = n_voted_;
    for (Index i = n_counted_; i < k; ++i) {
      const ClassCode label = training_.labels[rows_[i]];
      const bool is_new = slots_[label] < 0;
      const Index slot = slots_[label] + is_new * (n_voted + 1);
      slots_[label] = static_cast<std::int32_t>(slot);
      classes_[n_voted] = label;
      n_voted += is_new;
      totals_[slot] += weight(i);
    }
    n_voted_ = n_voted;
    n_counted_ = k;
    const std::span probabilities(probabilities_.data(), n_voted);
    if (n_voted == 1) {
      probabilities[0] = 1;
    } else {
      std::copy_n(totals_.begin(), n_voted, probabilities.begin());
      normalize_scores(probabilities);
    }
    return {{classes_.data(), probabilities.size()}, probabilities};
  }

 private:
  double weight(Index i) const {
    const double own = training_.weights.empty() ? 1 : training_.weights[rows_[i]];
    if (!distance_weighted_) return own;
    // Neighbours at distance 0 divide the whole vote.
    if (distances_[0] == 0) return distances_[i] == 0 ? own : 0;
    return own / std::sqrt(distances_[i]);
  }

  const TrainingSet& training_;
  std::vector<std::int32_t> slots_;
  std::vector<ClassCode> classes_;
  std::vector<double> totals_, probabilities_;
  const std::int64_t* rows_ = nullptr;
  const double* distances_ = nullptr;
  bool distance_weighted_ = false;
  Index n_voted_ = 0, n_counted_ = 0;
};

}  // namespace eoc::neighbors
