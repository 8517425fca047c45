// The error and the balanced error of the averaged probabilities. Rounded leads decide nearly every
// sample; the few that are too close to call are averaged in float64.
#include <atomic>
#include <limits>
#include <optional>

#include "diversity/thread_totals.hpp"
#include "eoc/parallel.hpp"
#include "eoc/scores.hpp"
#include "selection/factories.hpp"
#include "selection/lead_table.hpp"
#include "selection/member_counts.hpp"
#include "selection/subset_differences.hpp"

namespace eoc {
namespace {

// The ensembles whose worst leads stay in the first-level cache together.
constexpr Index kGroup = 64;

MemberChange change_of(std::span<const Index> added, std::span<const Index> removed = {}) {
  return {added.data(), std::ssize(added), removed.data(), std::ssize(removed)};
}

template <class Real>
class AverageError final : public Objective {
 public:
  AverageError(CubeView<const Real> cube, const Truth& truth)
      : Objective({.n_members = cube.members, .weighted = true}),
        cube_(cube),
        truth_{truth.y, truth.n_classes},
        masses_(truth) {}

  void score(SubsetBatch batch, std::span<double> losses) override {
    const MemberLists whole(batch);
    const SubsetDifferences differences(batch);
    Ensembles ensembles{empty_sums()};
    add_members(differences.typical_members(), ensembles.sums);
    for (Index r = 0; r < batch.rows; ++r) {
      ensembles.changes.push_back(change_of(differences[r].first, differences[r].second));
      ensembles.sizes.push_back(std::ssize(whole[r]));
    }
    score_changes(ensembles, losses, [&](Index r, auto add) {
      for (const Index member : whole[r]) add(member, 1);
    });
  }

  double score_weighted(std::span<const double> weights) override {
    const std::vector<Index> members = members_of(weights);
    const Index grain = (1 << 16) / (std::ssize(members) * cube_.classes);
    std::atomic<std::int64_t> lost = 0;
    parallel_ranges(cube_.samples, grain, [&](Index begin, Index end, int) {
      std::vector<double> scores(cube_.classes);
      std::int64_t mass = 0;
      for (Index sample = begin; sample < end; ++sample) {
        mass += lost_mass(sample, scores, [&](auto add) {
          for (const Index member : members) add(member, weights[member]);
        });
      }
      lost += mass;
    });
    return masses_.share(lost);
  }

  std::unique_ptr<Growth> grow() override { return std::make_unique<ErrorGrowth>(*this); }

 private:
  // Each is a change from the one whose leads have these sums.
  struct Ensembles {
    Buffer<std::int32_t> sums;
    std::vector<MemberChange> changes = {};
    std::vector<Index> sizes = {};
  };

  class ErrorGrowth final : public Growth {
   public:
    explicit ErrorGrowth(AverageError& objective)
        : objective_(objective), ensembles_{objective.empty_sums()} {}

    void score_additions(std::span<const Index> candidates, std::span<double> losses) override {
      ensembles_.changes.clear();
      for (const Index& member : candidates) ensembles_.changes.push_back(change_of({&member, 1}));
      ensembles_.sizes.assign(candidates.size(), chosen_.size() + 1);
      objective_.score_changes(ensembles_, losses, [&](Index i, auto add) {
        for (const auto [member, count] : chosen_.entries()) add(member, count);
        add(candidates[i], 1);
      });
    }

    void add(Index member) override {
      objective_.add_members({&member, 1}, ensembles_.sums);
      chosen_.add(member);
    }

   private:
    AverageError& objective_;
    Ensembles ensembles_;
    MemberCounts chosen_;
  };

  Buffer<std::int32_t> empty_sums() {
    if (!leads_) leads_.emplace(cube_, truth_, masses_);
    Buffer<std::int32_t> sums(leads_->n_tiles() * kLeadLanes);
    add_members({&cube_.members, 1}, sums);
    return sums;
  }

  void add_members(std::span<const Index> members, Buffer<std::int32_t>& sums) const {
    const Index grain = (1 << 13) / (std::ssize(members) + 4);
    parallel_ranges(leads_->n_tiles(), grain, [&](Index begin, Index end, int) {
      for (Index t = begin; t < end; ++t) {
        kernel_.change_sums(leads_->tile(t), change_of(members), &sums[t * kLeadLanes]);
      }
    });
  }

  // list_members(add) calls add(member, weight) for each member of the ensemble.
  template <class ListMembers>
  std::int64_t lost_mass(Index sample, std::span<double> scores, ListMembers list_members) const {
    std::ranges::fill(scores, 0);
    list_members([&](Index member, double weight) {
      const Real* p = cube_.at(sample, member);
      for (Index c = 0; c < cube_.classes; ++c) scores[c] += weight * p[c];
    });
    return masses_[sample] * (normalize_scores(scores) != truth_.y[sample]);
  }

  // list_members(i, add) is as for lost_mass, of ensemble i.
  template <class ListMembers>
  void score_changes(const Ensembles& ensembles, std::span<double> losses,
                     ListMembers list_members) const {
    const Index n = std::ssize(losses), n_groups = ceil_div(n, kGroup);
    const Index n_blocks = std::ssize(leads_->blocks());
    const MemberChange& usual = ensembles.changes[n / 2];
    const Index rows_per_part = std::min(n, kGroup) * (usual.n_added + usual.n_removed + 2) *
                                (leads_->n_tiles() / (n_blocks + 1) + 1);
    ThreadTotals lost(n);
    parallel_ranges(
        n_blocks * n_groups, (1 << 13) / rows_per_part, [&](Index begin, Index end, int thread) {
          std::vector<double> scores(cube_.classes);
          for (Index part = begin; part < end; ++part) {
            add_lost(ensembles, part / n_groups, part % n_groups * kGroup, lost.of(thread),
                     [&](Index i, Index sample) {
                       return lost_mass(sample, scores, [&](auto add) { list_members(i, add); });
                     });
          }
        });
    for (Index i = 0; i < n; ++i) losses[i] = masses_.share(lost.total(i));
  }

  // One block of samples, for the group of ensembles from `first` on.
  template <class Recount>
  void add_lost(const Ensembles& ensembles, Index b, Index first, std::span<std::int64_t> lost,
                Recount recount) const {
    const LeadTable::Block& block = leads_->blocks()[b];
    const Index n = std::min(kGroup, std::ssize(lost) - first);
    alignas(64) std::int16_t worst[kGroup * kLeadLanes];
    std::fill_n(worst, n * kLeadLanes, std::numeric_limits<std::int16_t>::min());
    for (Index t = block.first_tile; t < block.end_tile; ++t) {
      kernel_.raise_worst(leads_->tile(t), &ensembles.sums[t * kLeadLanes],
                          &ensembles.changes[first], n, worst);
    }
    const std::span<const Index> samples = leads_->samples().subspan(b * kLeadLanes);
    for (Index i = first; i < first + n; ++i) {
      if (i % 8 == 7) poll_interrupt();
      std::uint64_t close[kLeadLanes / 64];
      lost[i] += kernel_.judge(worst + (i - first) * kLeadLanes, block.margin(ensembles.sizes[i]),
                               leads_->masses(b), close);
      for_each_member(close, [&](Index lane) {
        if (lane < std::ssize(samples)) lost[i] += recount(i, samples[lane]);
      });
    }
  }

  const LeadKernels& kernel_ = kernels<LeadKernels>();
  CubeView<const Real> cube_;
  // Without the weights, which need not outlive the constructor.
  Truth truth_;
  SampleMasses masses_;
  std::optional<LeadTable> leads_;
};

}  // namespace

std::unique_ptr<Objective> make_error(ProbabilityView probabilities, const Truth& truth) {
  return make_for_precision<AverageError>(probabilities, truth);
}

std::unique_ptr<Objective> make_balanced_error(ProbabilityView probabilities, const Truth& truth) {
  std::vector<double> weights(truth.weights.begin(), truth.weights.end());
  weights.resize(truth.y.size(), 1);
  std::vector<double> class_weights(truth.n_classes);
  for (std::size_t i = 0; i < weights.size(); ++i) class_weights[truth.y[i]] += weights[i];
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] > 0) weights[i] /= class_weights[truth.y[i]];
  }
  return make_error(probabilities, {truth.y, truth.n_classes, weights});
}

}  // namespace eoc
