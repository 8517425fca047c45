#include "neighbors/planner.hpp"

#include <algorithm>

namespace eoc::neighbors {
namespace {

// A pool that is asked twice is taken to be in service, with this many queries to come.
constexpr Index kServiceQueries = 20'000;
// A call this large can afford to check that its engine still suits the queries.
constexpr Index kLargeCall = 1024;
// How many times over a speculative engine must promise to repay its build.
constexpr double kLongShotOdds = 6;
// Where neighbours are this remote, a tree's boxes exclude too little to beat a sound scan.
constexpr double kTooRemote = 0.2;
// Where they are this near, as copies are, a tree is no long shot however many the features.
constexpr double kVeryNear = 0.06;

}  // namespace

Planner::Planner(const TrainingSet& training, SearchSpec spec)
    : training_(training), spec_(std::move(spec)) {
  for (const ScanLayout& layout : scan_layouts(training, spec_)) {
    options_.push_back({layout, scan_cost(training, spec_, layout)});
  }
  options_.push_back({std::nullopt, tree_cost(training, spec_)});
}

std::shared_ptr<const Engine> Planner::engine_for(const QueryBatch& pilot, Index n_queries,
                                                  Scratch& scratch) {
  const std::lock_guard lock(mutex_);
  n_served_ += n_queries;
  const double horizon = n_calls_++ > 0 ? std::max(n_served_, kServiceQueries) : n_queries;
  if (n_queries >= kLargeCall || n_served_ >= next_review_) {
    for (Option& option : options_) option.measured &= !option.engine;
    next_review_ = 4 * n_served_ + kTileQueries;
  }
  // A scan is built to share its work among a block of queries.
  const double most_idle = 1.5 + 24.0 / std::ssize(spec_.features);
  const double idle_lanes = std::clamp(kBlockRows / (2.0 * n_queries), 1.0, most_idle);
  const auto total = [&](const Option& option) {
    if (option.cost.speculative && !tree_may_win_) return std::numeric_limits<double>::infinity();
    const double odds = option.cost.speculative ? kLongShotOdds * horizon / n_served_ : 1;
    return (option.engine ? 0 : odds * option.cost.build) +
           horizon * option.cost.per_query * (option.scan ? idle_lanes : 1);
  };
  while (true) {
    std::ranges::sort(options_, {}, total);
    Option& best = options_.front();
    if (!best.engine) {
      best.engine =
          best.scan ? make_scan(training_, spec_, *best.scan) : make_tree(training_, spec_);
    }
    if (best.measured) break;
    // A trial is abandoned, and its cost doubled, once it is far behind the runner-up's promise.
    const double promise = std::min(total(options_[1]), 4 * total(best));
    const double budget = 8 * pilot.count * promise / horizon;
    const double cycles = best.engine->search(pilot, scratch, budget);
    best.cost.speculative = false;
    if (best.scan) {
      tree_may_win_ |=
          scratch.remoteness < kTooRemote || cycles > 2 * pilot.count * best.cost.per_query;
    }
    if (best.scan && scratch.remoteness < kVeryNear) {
      for (Option& option : options_) option.cost.speculative = false;
    }
    best.cost.per_query = (cycles > budget ? 2 : 1) * cycles / pilot.count;
    best.measured = true;
  }
  for (Option& option : std::span(options_).subspan(1)) option.engine = nullptr;
  return options_.front().engine;
}

void Planner::drop_engine() {
  const std::lock_guard lock(mutex_);
  options_.front().engine = nullptr;
  n_calls_ = n_served_ = 0;
}

}  // namespace eoc::neighbors
