#include <algorithm>
#include <map>

#include "eoc/checks.hpp"
#include "eoc/neighbors.hpp"
#include "neighbors/sinks.hpp"
#include "neighbors/subspace_searches.hpp"

namespace eoc {

using namespace neighbors;

namespace {

struct Voter {
  bool distance_weighted;
  Index k;
  Index member;
  auto operator<=>(const Voter&) const = default;
};

// For each distinct set of features, the search and its members in ascending order.
struct Subspaces {
  std::vector<SearchSpec> specs;
  std::vector<std::vector<Voter>> voters;
};

Subspaces group_by_features(std::vector<NeighborMember> members, const TrainingSet& training) {
  std::map<std::vector<Index>, std::vector<Voter>> shared;
  for (Index m = 0; m < std::ssize(members); ++m) {
    training.require_neighbors(members[m].k);
    shared[std::move(members[m].features)].push_back(
        {members[m].distance_weighted, members[m].k, m});
  }
  Subspaces subspaces;
  for (auto& [features, voters] : shared) {
    std::sort(voters.begin(), voters.end());
    const Index k = std::ranges::max(voters, {}, &Voter::k).k;
    const bool plain_count =
        voters.front().k == k && !voters.back().distance_weighted && training.weights.empty();
    subspaces.specs.push_back(
        {features, k, k == 1 || plain_count ? Need::plain_vote : Need::ranked_vote});
    subspaces.voters.push_back(std::move(voters));
  }
  return subspaces;
}

template <class Sink>
class VoteHandler final : public ResultHandler {
 public:
  VoteHandler(const TrainingSet& training, const Subspaces& subspaces, Index n_classes, Sink sink)
      : training_(training),
        subspaces_(subspaces),
        counter_(training, n_classes),
        sink_(std::move(sink)) {}

  void begin(Index first_query, Index n_queries) override {
    first_ = first_query;
    count_ = n_queries;
    sink_.begin(first_, count_);
  }

  void take(Index subspace, const Scratch& found) override {
    const Index k = subspaces_.specs[subspace].k;
    const auto& voters = subspaces_.voters[subspace];
    if (k == 1) {
      for (const Voter& voter : voters) {
        for (Index q = 0; q < count_; ++q) put_unanimous(q, voter, found.rows[q]);
      }
      return;
    }
    for (Index q = 0; q < count_; ++q) {
      const std::span rows(&found.rows[q * k], k);
      if (training_.have_one_class(rows)) {
        for (const Voter& voter : voters) put_unanimous(q, voter, rows.front());
        continue;
      }
      const Voter* previous = nullptr;
      for (const Voter& voter : voters) {
        if (!previous || previous->distance_weighted != voter.distance_weighted) {
          counter_.start(rows.data(), &found.distances[q * k], voter.distance_weighted);
        }
        sink_.put(first_ + q, voter.member, counter_.extend_to(voter.k));
        previous = &voter;
      }
    }
  }

  void end() override { sink_.end(); }

 private:
  void put_unanimous(Index q, const Voter& voter, std::int64_t row) {
    static constexpr double certain = 1;
    sink_.put(first_ + q, voter.member, {{&training_.labels[row], 1}, {&certain, 1}});
  }

  const TrainingSet& training_;
  const Subspaces& subspaces_;
  VoteCounter counter_;
  Sink sink_;
  Index first_ = 0, count_ = 0;
};

}  // namespace

struct NeighborPool::State {
  Index n_classes;
  Index n_members;
  TrainingSet training;
  std::vector<NeighborMember> members;
  Subspaces subspaces = group_by_features(std::move(members), training);
  SubspaceSearches searches{training, subspaces.specs};

  template <class Sink>
  void run(FeatureView queries, LeftOutGroups left_out, const Sink& sink) {
    searches.run(queries, left_out, n_classes, [&] {
      return std::make_unique<VoteHandler<Sink>>(training, subspaces, n_classes, sink);
    });
  }
};

NeighborPool::NeighborPool(FeatureView rows, std::span<const ClassCode> labels,
                           std::span<const double> weights, Index n_classes,
                           std::vector<NeighborMember> members) {
  require_codes(labels, n_classes);
  require(!members.empty(), "A pool needs at least one member.");
  state_.reset(new State{n_classes, std::ssize(members), TrainingSet(rows, labels, weights),
                         std::move(members)});
}

NeighborPool::~NeighborPool() = default;

Index NeighborPool::n_members() const { return state_->n_members; }
Index NeighborPool::n_classes() const { return state_->n_classes; }

std::vector<std::string> NeighborPool::last_engines() const {
  return state_->searches.last_engines();
}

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
