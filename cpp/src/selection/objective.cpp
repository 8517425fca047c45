#include "eoc/selection/objective.hpp"

#include <cmath>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"

namespace eoc {
namespace {

class SetGrowth final : public Growth {
 public:
  explicit SetGrowth(Objective& objective)
      : objective_(objective), chosen_(subset_words(objective.traits().n_members)) {}

  void score_additions(std::span<const Index> candidates, std::span<double> losses) override {
    for (Index first = 0; first < std::ssize(candidates); first += kLargestBatch) {
      const Index n = std::min(kLargestBatch, std::ssize(candidates) - first);
      std::vector<std::uint64_t> batch;
      for (const Index member : candidates.subspan(first, n)) {
        batch.insert(batch.end(), chosen_.begin(), chosen_.end());
        flip(std::span(batch).last(chosen_.size()), member);
      }
      objective_.score({batch.data(), n, std::ssize(chosen_)}, losses.subspan(first, n));
    }
  }

  void add(Index member) override { flip(chosen_, member); }

 private:
  Objective& objective_;
  std::vector<std::uint64_t> chosen_;
};

}  // namespace

double Objective::evaluate(std::span<const double> member_weights) {
  require(std::ssize(member_weights) == traits_.n_members, "Expected ", traits_.n_members,
          " member weights; got ", member_weights.size(), ".");
  const Index size = std::ranges::count_if(member_weights, [](double w) { return w != 0; });
  require(size >= traits_.min_size, "This objective needs at least ", traits_.min_size,
          " member(s) of positive weight; got ", size, ".");
  const double total = require_weights(member_weights, traits_.n_members);
  std::vector<double> normalized(member_weights.begin(), member_weights.end());
  for (double& weight : normalized) weight /= total;
  return value_of(score_weighted(normalized));
}

double Objective::score_weighted(std::span<const double> member_weights) {
  std::vector<std::uint64_t> subset(subset_words(traits_.n_members));
  for (const Index member : members_of(member_weights)) flip(subset, member);
  double loss;
  score({subset.data(), 1, std::ssize(subset)}, {&loss, 1});
  return loss;
}

void Objective::score_one_by_one(SubsetBatch batch, std::span<double> losses) {
  for (Index r = 0; r < batch.rows; ++r) {
    poll_interrupt();
    losses[r] = score_weighted(equal_weights(subset_at(batch, r), traits_.n_members));
  }
}

std::unique_ptr<Growth> Objective::grow() { return std::make_unique<SetGrowth>(*this); }

}  // namespace eoc
