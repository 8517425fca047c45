#include "eoc/selection/custom.hpp"

#include <cmath>

#include "eoc/checks.hpp"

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
  Custom(Index n_members, bool maximized, WeightScorer scorer)
      : Objective({.n_members = n_members, .maximized = maximized, .weighted = true}),
        scorer_(std::move(scorer)) {}

  void score(SubsetBatch batch, std::span<double> losses) override {
    score_one_by_one(batch, losses);
  }

  double score_weighted(std::span<const double> weights) override {
    const double value = scorer_(weights);
    require(std::isfinite(value), "The objective returned ", value, "; it must be finite.");
    return value_of(value);
  }

  std::unique_ptr<Growth> grow() override { return std::make_unique<CustomGrowth>(*this); }

 private:
  WeightScorer scorer_;
};

}  // namespace

std::unique_ptr<Objective> make_custom_objective(Index n_members, bool maximized,
                                                 WeightScorer scorer) {
  require(n_members >= 1, "An objective needs at least one member.");
  return std::make_unique<Custom>(n_members, maximized, std::move(scorer));
}

}  // namespace eoc
