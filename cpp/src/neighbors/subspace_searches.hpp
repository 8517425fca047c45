// Runs the searches of several subspaces over one training set, in parallel and in batches.
#pragma once

#include <deque>
#include <functional>

#include "eoc/neighbors.hpp"
#include "neighbors/planner.hpp"

namespace eoc::neighbors {

// Receives one thread's results, a batch of queries at a time.
class ResultHandler {
 public:
  virtual ~ResultHandler() = default;
  virtual void begin(Index first_query, Index n_queries) = 0;
  // The batch's neighbours in one subspace are in `found.rows` and `found.distances`.
  virtual void take(Index subspace, const Scratch& found) = 0;
  virtual void end() {}
};

class SubspaceSearches {
 public:
  using MakeHandler = std::function<std::unique_ptr<ResultHandler>()>;

  // The training set must outlive the searches.
  SubspaceSearches(const TrainingSet& training, std::vector<SearchSpec> specs);

  const SearchSpec& spec(Index subspace) const { return planners_[subspace].spec(); }
  std::vector<std::string> last_engines();

  // A handler keeps about `handler_size` numbers for each query, which limits the batch size.
  void run(FeatureView queries, LeftOutGroups left_out, Index handler_size,
           const MakeHandler& make_handler);

 private:
  Index wave_end(Index begin) const;
  Index batch_size(Index n_queries, Index n_subspaces, Index handler_size) const;

  const TrainingSet& training_;
  std::deque<Planner> planners_;
  std::vector<Index> used_features_;
  Index max_k_ = 1;
};

}  // namespace eoc::neighbors
