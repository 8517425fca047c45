#include "neighbors/planner.hpp"

#include <algorithm>
#include <atomic>

#include "eoc/checks.hpp"
#include "eoc/neighbors.hpp"

namespace eoc {
namespace {

constexpr std::string_view kAuto = "auto", kTree = "tree", kShortScan = "short_scan",
                           kByteScan = "byte_scan";
std::atomic<const std::string_view*> forced_engine = &kAuto;

}  // namespace

void use_neighbor_engine(std::string_view name) {
  for (const std::string_view* known : {&kAuto, &kTree, &kShortScan, &kByteScan}) {
    if (*known == name) return forced_engine.store(known);
  }
  require(false, "The engine must be auto, tree, short_scan or byte_scan; got ", name, ".");
}

namespace neighbors {
namespace {

// A search that is called twice is assumed to be serving predictions, with this many to come.
constexpr Index kServiceQueries = 20'000;
// A call this large can afford to check that its engine still suits the queries.
constexpr Index kLargeCall = 1024;
// The engine is also checked each time that the queries served have grown by this factor.
constexpr Index kReviewGrowth = 4;
// A speculative engine is built only if it is estimated to repay its build this many times.
constexpr double kSpeculativeReturn = 6;
// Above this relative distance to the neighbours, a tree's boxes exclude too little to beat a scan.
constexpr double kFarNeighbors = 0.2;
// Below this one, as with duplicates, a tree does well however many features there are.
constexpr double kNearNeighbors = 0.06;
// A trial stops once it has taken this many times the runner-up's estimate.
constexpr double kTrialOverrun = 8;
// For that purpose the runner-up counts as at most this many times the engine on trial.
constexpr double kMaxRunnerUpRatio = 4;

// A scan shares its work among a block of queries, so each of a few queries costs more.
double small_batch_factor(Index n_queries, Index n_features) {
  return std::clamp(kBlockRows / (2.0 * n_queries), 1.0, 1.5 + 24.0 / n_features);
}

}  // namespace

std::string_view Planner::Option::name() const {
  if (!scan) return kTree;
  return scan->width->precision == Precision::fine ? kShortScan : kByteScan;
}

Planner::Planner(const TrainingSet& training, SearchSpec spec)
    : training_(training), spec_(std::move(spec)) {
  const std::string_view forced = *forced_engine;
  for (const ScanLayout& layout : scan_layouts(training, spec_, forced == kByteScan)) {
    options_.push_back({layout, scan_cost(training, spec_, layout)});
  }
  options_.push_back({std::nullopt, tree_cost(training, spec_)});
  if (std::ranges::count(options_, forced, &Option::name) > 0) {
    std::erase_if(options_, [&](const Option& option) { return option.name() != forced; });
  }
}

double Planner::total_cycles(const Option& option, Index n_queries, double n_expected) const {
  if (option.cost.speculative && !tree_may_win_) return std::numeric_limits<double>::infinity();
  double build = option.engine ? 0 : option.cost.build;
  // Only the queries seen so far count towards a speculative build, not those expected.
  if (option.cost.speculative) build *= kSpeculativeReturn * n_expected / n_served_;
  const double factor = option.scan ? small_batch_factor(n_queries, std::ssize(spec_.features)) : 1;
  return build + n_expected * option.cost.per_query * factor;
}

// Replaces the estimate for a query by a measurement. A scan's trial also tells whether a
// speculative tree is worth a trial of its own.
void Planner::measure(Option& option, const QueryBatch& trial, double budget, Scratch& scratch) {
  const double cycles = option.engine->search(trial, scratch, budget);
  option.cost.speculative = false;
  if (option.scan) {
    const bool slower_than_estimated = cycles > 2 * trial.count * option.cost.per_query;
    tree_may_win_ |= scratch.relative_distance < kFarNeighbors || slower_than_estimated;
    if (scratch.relative_distance < kNearNeighbors) {
      for (Option& other : options_) other.cost.speculative = false;
    }
  }
  // A trial that was stopped would have taken longer, by an unknown amount.
  option.cost.per_query = (cycles > budget ? 2 : 1) * cycles / trial.count;
  option.measured = true;
}

std::shared_ptr<const Engine> Planner::engine_for(const QueryBatch& trial, Index n_queries,
                                                  Scratch& scratch) {
  const std::lock_guard lock(mutex_);
  n_served_ += n_queries;
  const double n_expected = n_calls_++ > 0 ? std::max(n_served_, kServiceQueries) : n_queries;
  if (n_queries >= kLargeCall || n_served_ >= next_review_) {
    for (Option& option : options_) option.measured &= !option.engine;
    next_review_ = kReviewGrowth * n_served_ + kTileQueries;
  }
  const auto total = [&](const Option& o) { return total_cycles(o, n_queries, n_expected); };
  while (true) {
    std::ranges::sort(options_, {}, total);
    Option& best = options_.front();
    if (!best.engine) {
      best.engine =
          best.scan ? make_scan(training_, spec_, *best.scan) : make_tree(training_, spec_);
    }
    if (best.measured || options_.size() == 1) break;
    const double runner_up = std::min(total(options_[1]), kMaxRunnerUpRatio * total(best));
    measure(best, trial, kTrialOverrun * trial.count * runner_up / n_expected, scratch);
  }
  for (Option& option : std::span(options_).subspan(1)) option.engine = nullptr;
  last_engine_ = options_.front().name();
  return options_.front().engine;
}

void Planner::drop_engine() {
  const std::lock_guard lock(mutex_);
  options_.front().engine = nullptr;
  n_calls_ = n_served_ = 0;
}

std::string_view Planner::last_engine() {
  const std::lock_guard lock(mutex_);
  return last_engine_;
}

}  // namespace neighbors
}  // namespace eoc
