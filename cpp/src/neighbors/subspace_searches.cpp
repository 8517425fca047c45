#include "neighbors/subspace_searches.hpp"

#include <algorithm>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"
#include "eoc/resources.hpp"
#include "neighbors/queries.hpp"

namespace eoc::neighbors {
namespace {

constexpr Index kTrialQueries = 16;
// Each batch reads every subspace's rows from memory once, so larger batches wait less.
constexpr Index kMaxBatchQueries = 512;
// Subspaces are searched a wave at a time, with about this much of their engines in use at once.
constexpr double kWaveBytes = 256e6;
// Engines are kept for later calls while they take less than this fraction of the memory.
constexpr double kKeptMemoryFraction = 0.25;

struct Worker {
  std::unique_ptr<ResultHandler> handler;
  Scratch scratch;
  QueryColumns queries;
  std::vector<const double*> columns;

  void reserve(Index n_queries, Index k) {
    ensure_size(scratch.rows, n_queries * k);
    ensure_size(scratch.distances, n_queries * k);
  }
};

void check_spec(const SearchSpec& spec, const TrainingSet& training) {
  const auto& features = spec.features;
  require(!features.empty() && features.front() >= 0 && features.back() < training.rows.cols &&
              std::ranges::adjacent_find(features, std::greater_equal{}) == features.end(),
          "A member's features must be ascending column numbers below ", training.rows.cols, ".");
  training.require_neighbors(spec.k);
}

}  // namespace

SubspaceSearches::SubspaceSearches(const TrainingSet& training, std::vector<SearchSpec> specs)
    : training_(training) {
  std::vector<bool> used(training.rows.cols);
  for (SearchSpec& spec : specs) {
    check_spec(spec, training);
    max_k_ = std::max(max_k_, spec.k);
    for (const Index f : spec.features) used[f] = true;
    planners_.emplace_back(training, std::move(spec));
  }
  for (Index f = 0; f < training.rows.cols; ++f) {
    if (used[f]) used_features_.push_back(f);
  }
}

std::vector<std::string> SubspaceSearches::last_engines() {
  std::vector<std::string> names;
  for (Planner& planner : planners_) names.emplace_back(planner.last_engine());
  return names;
}

Index SubspaceSearches::wave_end(Index begin) const {
  Index end = begin;
  for (double bytes = 0; end < std::ssize(planners_); ++end) {
    if (bytes > kWaveBytes && (end - begin) % max_threads() == 0) break;
    bytes += training_.size() * (8.0 + 2 * spec(end).features.size());
  }
  return end;
}

Index SubspaceSearches::batch_size(Index n_queries, Index n_subspaces, Index handler_size) const {
  const Index per_query = std::max({std::ssize(used_features_), 8 * max_k_, handler_size / 4});
  const Index fits_cache = std::clamp<Index>(80'000 / per_query, kTileQueries, kMaxBatchQueries);
  const Index fills_threads = ceil_div(n_queries * n_subspaces, 2 * max_threads());
  return round_up(std::min(fits_cache, fills_threads), kTileQueries);
}

void SubspaceSearches::run(FeatureView queries, LeftOutGroups left_out, Index handler_size,
                           const MakeHandler& make_handler) {
  require(queries.cols == training_.rows.cols && queries.rows <= INT32_MAX, "Queries need ",
          training_.rows.cols, " features and at most ", INT32_MAX, " rows.");
  const Index n = queries.rows;
  const auto groups = arrange_groups(training_, left_out, n, max_k_);
  const RowGroups* row_groups = groups ? &*groups : nullptr;
  if (n == 0) return;
  const auto query_groups = groups ? left_out.queries : std::span<const std::int32_t>{};
  std::vector<Worker> workers(max_threads());
  for (Worker& worker : workers) worker.handler = make_handler();
  QueryColumns trial;
  const Index n_trial = std::min(n, kTrialQueries);
  trial.load(training_, queries, query_groups, used_features_, 0, n_trial, n / n_trial);

  double engine_bytes = 0;
  // Rows are left out in order to choose members, after which most engines are never used.
  const double kept_bytes = groups ? kWaveBytes / 16 : kKeptMemoryFraction * memory_limit();
  for (Index begin = 0, end; begin < std::ssize(planners_); begin = end) {
    end = wave_end(begin);
    std::vector<std::shared_ptr<const Engine>> engines(end - begin);
    parallel_for(end - begin, [&](Index i, int thread) {
      Worker& worker = workers[thread];
      Planner& planner = planners_[begin + i];
      worker.reserve(n_trial, planner.spec().k);
      const QueryBatch sample = trial.batch(planner.spec(), row_groups, worker.columns);
      engines[i] = planner.engine_for(sample, n, worker.scratch);
    });

    // A task is a batch of queries and a run of subspaces: all of them, given batches enough.
    const Index size = batch_size(n, end - begin, handler_size), n_batches = ceil_div(n, size);
    const Index run_length = ceil_div(end - begin, ceil_div(32 * max_threads(), n_batches));
    parallel_for(n_batches * ceil_div(end - begin, run_length), [&](Index task, int thread) {
      Worker& worker = workers[thread];
      const Index first = task % n_batches * size, count = std::min(size, n - first);
      if (worker.queries.first() != first) {
        worker.queries.load(training_, queries, query_groups, used_features_, first, count);
      }
      worker.reserve(count, max_k_);
      worker.handler->begin(first, count);
      const Index run = begin + task / n_batches * run_length;
      for (Index s = run; s < std::min(run + run_length, end); ++s) {
        if (s > run) poll_interrupt();
        engines[s - begin]->search(worker.queries.batch(spec(s), row_groups, worker.columns),
                                   worker.scratch);
        worker.handler->take(s, worker.scratch);
      }
      worker.handler->end();
    });

    for (Index s = begin; s < end; ++s) {
      engine_bytes += engines[s - begin]->bytes();
      if (engine_bytes > kept_bytes) planners_[s].drop_engine();
    }
  }
}

}  // namespace eoc::neighbors
