#include "selection/margin_objective.hpp"

#include "diversity/thread_totals.hpp"
#include "eoc/scores.hpp"
#include "selection/subset_differences.hpp"

namespace eoc {
namespace {

// Bounds the memory of the totals of the ensembles that are scored together.
constexpr Index kMaxTotals = 1 << 18;

MemberChange change_of(std::span<const Index> added, std::span<const Index> removed = {}) {
  return {added.data(), std::ssize(added), removed.data(), std::ssize(removed)};
}

}  // namespace

class MarginObjective::MarginGrowth final : public Growth {
 public:
  explicit MarginGrowth(MarginObjective& objective)
      : objective_(objective), sums_(objective.empty_sums()) {}

  void score_additions(std::span<const Index> candidates, std::span<double> losses) override {
    std::vector<MemberChange> changes(candidates.size());
    std::vector<Ensemble> ensembles(candidates.size());
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      changes[i] = change_of(candidates.subspan(i, 1));
      ensembles[i] = {candidates.subspan(i, 1), &chosen_};
    }
    objective_.score_changes(sums_, changes, ensembles, losses);
  }

  void add(Index member) override {
    objective_.add_members({&member, 1}, sums_);
    chosen_.add(member);
  }

 private:
  MarginObjective& objective_;
  Buffer<std::int32_t> sums_;
  MemberCounts chosen_;
};

MarginObjective::MarginObjective(ProbabilityView probabilities, const Truth& truth, bool maximized,
                                 Index n_totals, TieBreaks tie_breaks)
    : Objective({.n_members = std::visit([](auto cube) { return cube.members; }, probabilities),
                 .maximized = maximized,
                 .weighted = true}),
      truth_{truth.y, truth.n_classes},
      fixed_weights_(truth),
      probabilities_(probabilities),
      n_totals_(n_totals),
      tie_breaks_(tie_breaks) {}

void MarginObjective::score(SubsetBatch batch, std::span<double> losses) {
  const MemberLists members(batch);
  const SubsetDifferences differences(batch);
  Buffer<std::int32_t> sums = empty_sums();
  add_members(differences.typical_members(), sums);
  const MemberCounts none;
  std::vector<MemberChange> changes(batch.rows);
  std::vector<Ensemble> ensembles(batch.rows);
  for (Index r = 0; r < batch.rows; ++r) {
    changes[r] = change_of(differences[r].first, differences[r].second);
    ensembles[r] = {members[r], &none};
  }
  score_changes(sums, changes, ensembles, losses);
}

double MarginObjective::score_weighted(std::span<const double> member_weights) {
  const std::vector<Index> members = members_of(member_weights);
  const Index grain = (1 << 16) / (std::ssize(members) * truth_.n_classes);
  ThreadTotals totals(n_totals_);
  parallel_ranges(std::ssize(truth_.y), grain, [&](Index begin, Index end, int thread) {
    std::vector<double> sums(truth_.n_classes);
    for (Index sample = begin; sample < end; ++sample) {
      std::ranges::fill(sums, 0);
      for (const Index m : members) add_probabilities(sample, m, member_weights[m], sums);
      const ClassCode truth = truth_.y[sample], predicted = normalize_scores(sums);
      if (predicted != truth)
        totals.of(thread)[total_for(truth, predicted)] += fixed_weights_[sample];
    }
  });
  double loss;
  set_losses({totals.merged().data(), 1, n_totals_}, {&loss, 1});
  return loss;
}

std::unique_ptr<Growth> MarginObjective::grow() { return std::make_unique<MarginGrowth>(*this); }

ClassCode MarginObjective::predict(const Ensemble& ensemble, Index sample,
                                   std::span<double> scratch) const {
  std::ranges::fill(scratch, 0);
  for (const auto [member, count] : ensemble.common->entries()) {
    add_probabilities(sample, member, count, scratch);
  }
  for (const Index member : ensemble.members) add_probabilities(sample, member, 1, scratch);
  return normalize_scores(scratch);
}

inline void MarginObjective::add_probabilities(Index sample, Index member, double weight,
                                               std::span<double> sums) const {
  const auto add = [&](auto cube) {
    const auto* probabilities = cube.at(sample, member);
    for (Index c = 0; c < cube.classes; ++c) sums[c] += weight * probabilities[c];
  };
  std::visit(add, probabilities_);
}

Buffer<std::int32_t> MarginObjective::empty_sums() {
  if (!table_) table_.emplace(probabilities_, truth_, fixed_weights_, tie_breaks_);
  Buffer<std::int32_t> sums(table_->n_tiles() * kMarginLanes);
  add_members({&traits().n_members, 1}, sums);
  return sums;
}

void MarginObjective::add_members(std::span<const Index> members,
                                  Buffer<std::int32_t>& sums) const {
  const Index grain = (1 << 13) / (std::ssize(members) + 4);
  parallel_ranges(table_->n_tiles(), grain, [&](Index begin, Index end, int) {
    for (Index t = begin; t < end; ++t) {
      kernel_.change_sums(table_->tile(t), change_of(members), &sums[t * kMarginLanes]);
    }
  });
}

void MarginObjective::score_changes(const Buffer<std::int32_t>& known_sums,
                                    std::span<const MemberChange> changes,
                                    std::span<const Ensemble> ensembles, std::span<double> losses) {
  const Index n_blocks = std::ssize(table_->blocks()), at_once = ceil_div(kMaxTotals, n_totals_);
  for (Index start = 0; start < std::ssize(losses); start += at_once) {
    const Index n = std::min(at_once, std::ssize(losses) - start), n_groups = ceil_div(n, kGroup);
    const MemberChange& usual = changes[start + n / 2];
    const Index rows_per_task = std::min(n, kGroup) * (usual.n_added + usual.n_removed + 2) *
                                (table_->n_tiles() / (n_blocks + 1) + 1);
    ThreadTotals totals(n * n_totals_);
    parallel_ranges(
        n_blocks * n_groups, (1 << 13) / rows_per_task, [&](Index begin, Index end, int thread) {
          std::vector<double> scratch(truth_.n_classes);
          for (Index task = begin; task < end; ++task) {
            const Index first = task % n_groups * kGroup, size = std::min(kGroup, n - first);
            add_errors({task / n_groups, known_sums.data(), changes.subspan(start + first, size),
                        ensembles.subspan(start + first, size), scratch},
                       {&totals.of(thread)[first * n_totals_], size, n_totals_});
          }
        });
    set_losses({totals.merged().data(), n, n_totals_}, losses.subspan(start, n));
  }
}

}  // namespace eoc
