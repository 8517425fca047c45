#include <algorithm>
#include <deque>
#include <map>
#include <numeric>

#include "eoc/checks.hpp"
#include "eoc/neighbors.hpp"
#include "eoc/parallel.hpp"
#include "neighbors/planner.hpp"
#include "neighbors/queries.hpp"
#include "neighbors/sinks.hpp"

namespace eoc {

using namespace neighbors;

namespace {

constexpr Index kPilotQueries = 16;
// Subspaces are searched a wave at a time, with about this much of their engines in use at once.
constexpr double kWaveBytes = 256e6;
// Engines are kept for later calls while they take less than this share of the memory.
constexpr double kKeptShareOfMemory = 0.25;

struct Voter {
  bool distance_weighted;
  Index k;
  Index member;
  auto operator<=>(const Voter&) const = default;
};

struct Subspace {
  Subspace(const TrainingSet& training, SearchSpec spec, std::vector<Voter> sorted_voters)
      : planner(training, std::move(spec)), voters(std::move(sorted_voters)) {}

  Planner planner;
  std::vector<Voter> voters;
};

void check_member(const NeighborMember& member, const TrainingSet& training) {
  const auto& features = member.features;
  require(!features.empty() && features.front() >= 0 && features.back() < training.rows.cols &&
              std::ranges::adjacent_find(features, std::greater_equal{}) == features.end(),
          "A member's features must be ascending column numbers below ", training.rows.cols, ".");
  require(member.k >= 1 && member.k <= training.size(), "n_neighbors must be between 1 and the ",
          "n_samples=", training.size(), " training rows; got ", member.k, ".");
}

template <class Sink>
struct Worker {
  Sink sink;
  Tally tally;
  Scratch scratch = {};
  QueryColumns queries = {};
  std::vector<const double*> columns = {};

  void make_room(Index n_queries, Index k) {
    room(scratch.rows, n_queries * k);
    room(scratch.distances, n_queries * k);
  }

  void vote(const Subspace& subspace, const TrainingSet& training, Index first, Index count) {
    const Index k = subspace.planner.spec().k;
    const auto put_certain = [&](Index q, const Voter& voter) {
      static constexpr double certain = 1;
      const ClassCode* label = &training.labels[scratch.rows[q * k]];
      sink.put(first + q, voter.member, {{label, 1}, {&certain, 1}});
    };
    if (k == 1) {
      for (const Voter& voter : subspace.voters) {
        for (Index q = 0; q < count; ++q) put_certain(q, voter);
      }
      return;
    }
    for (Index q = 0; q < count; ++q) {
      if (training.have_one_class({&scratch.rows[q * k], std::size_t(k)})) {
        for (const Voter& voter : subspace.voters) put_certain(q, voter);
        continue;
      }
      const Voter* previous = nullptr;
      for (const Voter& voter : subspace.voters) {
        if (!previous || previous->distance_weighted != voter.distance_weighted) {
          tally.start(&scratch.rows[q * k], &scratch.distances[q * k], voter.distance_weighted);
        }
        sink.put(first + q, voter.member, tally.extend_to(voter.k));
        previous = &voter;
      }
    }
  }
};

}  // namespace

struct NeighborPool::State {
  TrainingSet training;
  Index n_classes;
  Index n_members;
  Index largest_k = 1;
  std::deque<Subspace> subspaces = {};
  std::vector<Index> used_features = {};

  void add_members(std::vector<NeighborMember> members) {
    std::map<std::vector<Index>, std::vector<Voter>> shared;
    for (Index m = 0; m < n_members; ++m) {
      check_member(members[m], training);
      shared[std::move(members[m].features)].push_back(
          {members[m].distance_weighted, members[m].k, m});
    }
    std::vector<bool> used(training.rows.cols);
    for (auto& [features, voters] : shared) {
      std::sort(voters.begin(), voters.end());
      const Index k = std::ranges::max(voters, {}, &Voter::k).k;
      const bool plain_count =
          voters.front().k == k && !voters.back().distance_weighted && training.weights.empty();
      subspaces.emplace_back(training, SearchSpec{features, k, k > 1 && !plain_count}, voters);
      largest_k = std::max(largest_k, k);
      for (const Index f : features) used[f] = true;
    }
    for (Index f = 0; f < training.rows.cols; ++f) {
      if (used[f]) used_features.push_back(f);
    }
  }

  Index wave_end(Index begin) const {
    Index end = begin;
    for (double bytes = 0; end < std::ssize(subspaces); ++end) {
      if (bytes > kWaveBytes && (end - begin) % max_threads() == 0) break;
      bytes += training.size() * (8.0 + 2 * subspaces[end].planner.spec().features.size());
    }
    return end;
  }

  Index batch_size(Index n_queries, Index n_subspaces) const {
    const Index per_query = std::max({std::ssize(used_features), 8 * largest_k, n_classes / 4});
    const Index cached = std::clamp<Index>(80'000 / per_query, kTileQueries, 256);
    const Index shared = ceil_div(n_queries * n_subspaces, 2 * max_threads());
    return round_up(std::min(cached, shared), kTileQueries);
  }

  template <class Sink>
  void run(FeatureView queries, LeftOutGroups left_out, const Sink& sink);
};

template <class Sink>
void NeighborPool::State::run(FeatureView queries, LeftOutGroups left_out, const Sink& sink) {
  require(queries.cols == training.rows.cols && queries.rows <= INT32_MAX, "Queries need ",
          training.rows.cols, " features and at most ", INT32_MAX, " rows.");
  const Index n = queries.rows;
  const auto groups = arrange_groups(training, left_out, n, largest_k);
  const RowGroups* row_groups = groups ? &*groups : nullptr;
  if (n == 0) return;
  const auto query_groups = groups ? left_out.queries : std::span<const std::int32_t>{};
  std::vector<Worker<Sink>> workers(max_threads(), {sink, Tally(training, n_classes)});
  QueryColumns pilot;
  const Index n_pilot = std::min(n, kPilotQueries);
  pilot.load(training, queries, query_groups, used_features, 0, n_pilot, n / n_pilot);

  double engine_bytes = 0;
  for (Index begin = 0, end; begin < std::ssize(subspaces); begin = end) {
    end = wave_end(begin);
    std::vector<std::shared_ptr<const Engine>> engines(end - begin);
    parallel_for(end - begin, [&](Index i, int thread) {
      auto& worker = workers[thread];
      Planner& planner = subspaces[begin + i].planner;
      worker.make_room(n_pilot, planner.spec().k);
      const QueryBatch sample = pilot.batch(planner.spec(), row_groups, worker.columns);
      engines[i] = planner.engine_for(sample, n, worker.scratch);
    });

    // A task is a batch of queries and a run of subspaces: all of them, given batches enough.
    const Index size = batch_size(n, end - begin), n_batches = ceil_div(n, size);
    const Index run_length = ceil_div(end - begin, ceil_div(32 * max_threads(), n_batches));
    parallel_for(n_batches * ceil_div(end - begin, run_length), [&](Index task, int thread) {
      auto& worker = workers[thread];
      const Index first = task % n_batches * size, count = std::min(size, n - first);
      if (worker.queries.first() != first) {
        worker.queries.load(training, queries, query_groups, used_features, first, count);
      }
      worker.make_room(count, largest_k);
      worker.sink.begin(first, count);
      const Index run = begin + task / n_batches * run_length;
      for (Index s = run; s < std::min(run + run_length, end); ++s) {
        if (s > run) poll_interrupt();
        const SearchSpec& spec = subspaces[s].planner.spec();
        engines[s - begin]->search(worker.queries.batch(spec, row_groups, worker.columns),
                                   worker.scratch);
        worker.vote(subspaces[s], training, first, count);
      }
      worker.sink.end();
    });

    for (Index s = begin; s < end; ++s) {
      engine_bytes += engines[s - begin]->bytes();
      // Rows are left out in order to choose members, after which most engines are never used.
      const double kept_bytes = groups ? kWaveBytes / 16 : kKeptShareOfMemory * physical_memory();
      if (engine_bytes > kept_bytes) subspaces[s].planner.drop_engine();
    }
  }
}

NeighborPool::NeighborPool(FeatureView rows, std::span<const ClassCode> labels,
                           std::span<const double> weights, Index n_classes,
                           std::vector<NeighborMember> members) {
  require_codes(labels, n_classes);
  require(!members.empty(), "A pool needs at least one member.");
  state_.reset(new State{TrainingSet(rows, labels, weights), n_classes, std::ssize(members)});
  state_->add_members(std::move(members));
}

NeighborPool::~NeighborPool() = default;

Index NeighborPool::n_members() const { return state_->n_members; }
Index NeighborPool::n_classes() const { return state_->n_classes; }

void NeighborPool::vote(FeatureView queries, LeftOutGroups left_out,
                        MatrixView<ClassCode> votes) const {
  require(votes.rows == queries.rows && votes.cols == n_members(), "Votes need shape (",
          queries.rows, ", ", n_members(), ").");
  state_->run(queries, left_out, VoteSink{votes});
}

template <class Real>
void NeighborPool::probabilities(FeatureView queries, LeftOutGroups left_out,
                                 CubeView<Real> out) const {
  require(out.samples == queries.rows && out.members == n_members() && out.classes == n_classes(),
          "Probabilities need shape (", queries.rows, ", ", n_members(), ", ", n_classes(), ").");
  state_->run(queries, left_out, ProbabilitySink<Real>{out});
}

template void NeighborPool::probabilities(FeatureView, LeftOutGroups, CubeView<float>) const;
template void NeighborPool::probabilities(FeatureView, LeftOutGroups, CubeView<double>) const;

void NeighborPool::mean_probabilities(FeatureView queries, LeftOutGroups left_out,
                                      std::span<const double> member_weights,
                                      MatrixView<double> out) const {
  require(out.rows == queries.rows && out.cols == n_classes(), "The mean needs shape (",
          queries.rows, ", ", n_classes(), ").");
  require(!member_weights.empty(), "Each member needs a weight.");
  const double total = require_weights(member_weights, n_members());
  std::vector<double> weights;
  for (const double weight : member_weights) weights.push_back(weight / total * MeanSink::kOne);
  std::vector<std::int64_t> totals(out.size());
  std::mutex mutex;
  state_->run(queries, left_out, MeanSink{weights, {totals.data(), out.rows, out.cols}, &mutex});
  std::ranges::transform(totals, out.data, [](std::int64_t sum) { return sum / MeanSink::kOne; });
}

}  // namespace eoc
