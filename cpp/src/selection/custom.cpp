#include "eoc/selection/custom.hpp"

#include "selection/factories.hpp"

namespace eoc {
namespace {

class CustomGrowth final : public Growth {
 public:
  explicit CustomGrowth(Objective& objective)
      : objective_(objective), counts_(objective.traits().n_members) {}

  void score_additions(std::span<const Index> candidates, std::span<double> losses) override {
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      ++counts_[candidates[i]];
      losses[i] = objective_.score_weighted(counts_);
      --counts_[candidates[i]];
    }
  }

  void add(Index member) override { ++counts_[member]; }

 private:
  Objective& objective_;
  std::vector<double> counts_;
};

class Custom final : public Objective {
 public:
  Custom(Traits traits, WeightScorer scorer) : Objective(traits), scorer_(std::move(scorer)) {}

  void score(SubsetBatch batch, std::span<double> losses) override {
    score_one_by_one(batch, losses);
  }

  double score_weighted(std::span<const double> weights) override {
    const double value = checked_value(scorer_(weights));
    return std::ssize(members_of(weights)) < traits().min_size ? value : value_of(value);
  }

  std::unique_ptr<Growth> grow() override { return std::make_unique<CustomGrowth>(*this); }

 private:
  WeightScorer scorer_;
};

}  // namespace

std::unique_ptr<Objective> make_custom_objective(Objective::Traits traits, WeightScorer scorer) {
  require(traits.min_size >= 1 && traits.n_members >= traits.min_size,
          "The objective needs at least ", std::max<Index>(traits.min_size, 1), " member(s); got ",
          traits.n_members, ".");
  return std::make_unique<Custom>(traits, std::move(scorer));
}

}  // namespace eoc
