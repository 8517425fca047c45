#pragma once

#include <mutex>
#include <optional>
#include <string_view>

#include "neighbors/engine.hpp"

namespace eoc::neighbors {

// Chooses one subspace's engine. Which is cheapest depends on the data, the queries and how many
// there are, so each promising engine is tried on a few of the real queries.
class Planner {
 public:
  Planner(const TrainingSet& training, SearchSpec spec);

  const SearchSpec& spec() const { return spec_; }

  // The engine for a call with `n_queries`, of which `trial` is a sample.
  std::shared_ptr<const Engine> engine_for(const QueryBatch& trial, Index n_queries,
                                           Scratch& scratch);
  void drop_engine();
  // The name of the engine that `engine_for` last returned, or "" before the first call.
  std::string_view last_engine();

 private:
  struct Option {
    std::optional<ScanLayout> scan;  // empty for the tree
    EngineCost cost;
    bool measured = false;
    std::shared_ptr<const Engine> engine = nullptr;

    std::string_view name() const;
  };

  double total_cycles(const Option& option, Index n_queries, double n_expected) const;
  void measure(Option& option, const QueryBatch& trial, double budget, Scratch& scratch);

  const TrainingSet& training_;
  SearchSpec spec_;
  std::mutex mutex_;
  std::vector<Option> options_;
  std::string_view last_engine_;
  Index n_calls_ = 0;
  Index n_served_ = 0;
  Index next_review_ = 0;
  bool tree_may_win_ = false;
};

}  // namespace eoc::neighbors
