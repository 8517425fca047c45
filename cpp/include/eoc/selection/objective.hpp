// What a search knows of an objective. Searches minimise a loss, which is the objective's value or,
// where higher is better, its negative. No loss depends on threads, batches or instruction set.
#pragma once

#include <memory>

#include "eoc/selection/subsets.hpp"

namespace eoc {

// Searches score no more subsets at once, which bounds the objectives' working memory.
inline constexpr Index kLargestBatch = 1024;

// An ensemble that starts empty and gains one member at a time.
class Growth {
 public:
  virtual ~Growth() = default;
  // The loss that the ensemble would have with each candidate added.
  virtual void score_additions(std::span<const Index> candidates, std::span<double> losses) = 0;
  virtual void add(Index member) = 0;
};

// One search at a time may use an objective. It may refer to the data that it was made from.
class Objective {
 public:
  struct Traits {
    Index n_members;
    // Smaller ensembles have no value; the loss of a lone member then only ranks the members.
    Index min_size = 1;
    bool maximized = false;
    // Whether members have weights, so that adding one twice means something.
    bool weighted = false;
  };

  explicit Objective(Traits traits) : traits_(traits) {}
  virtual ~Objective() = default;

  const Traits& traits() const { return traits_; }
  // Subtracting from zero avoids a negative zero.
  double value_of(double loss) const { return traits_.maximized ? 0 - loss : loss; }

  // The value of one ensemble, given a weight for each member.
  double evaluate(std::span<const double> member_weights);

  // No subset is empty, and there is at least one.
  virtual void score(SubsetBatch batch, std::span<double> losses) = 0;

  // Weighted objectives override these two. By default they score the set of members.
  virtual double score_weighted(std::span<const double> member_weights);
  virtual std::unique_ptr<Growth> grow();

 protected:
  // A slow `score`, for an objective that overrides score_weighted.
  void score_one_by_one(SubsetBatch batch, std::span<double> losses);

 private:
  Traits traits_;
};

}  // namespace eoc
