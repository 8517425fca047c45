#include "eoc/fusion/pairwise.hpp"

#include "eoc/checks.hpp"
#include "fusion/group_outputs.hpp"
#include "fusion/sparse_store.hpp"
#include "kernels/fixed_rules.hpp"

namespace eoc::fusion {
namespace {

// The recipe reads `training` in place.
TableRecipe make_recipe(TrainingVotes training, int order, UnseenCell unseen,
                        CountConverter convert) {
  const Grouping grouping = group_members(training, order);
  const auto counter = std::make_shared<const CellCounter>(training, grouping);
  const auto entries = [=](const Group& group, CellScratch& scratch) {
    return convert(counter->count(group, scratch));
  };
  return {grouping, entries, training.votes.rows, unseen};
}

}  // namespace

VoteTable pairwise_confusion(TrainingVotes training, PairRule rule, int order) {
  return VoteTable(rule == PairRule::majority
                       ? make_recipe(training, order, UnseenCell::leading_votes, to_votes)
                       : make_recipe(training, order, UnseenCell::own_votes, to_probabilities));
}

GroupProbabilities::GroupProbabilities(TrainingVotes training, int order)
    : store_(make_store(make_recipe(training, order, UnseenCell::own_votes, to_probabilities))) {}

const Grouping& GroupProbabilities::grouping() const { return store_->grouping(); }

void GroupProbabilities::transform(VoteView votes, CubeView<double> out) const {
  require_votes(votes, grouping().members, grouping().classes);
  require(out.samples == votes.rows && out.members == grouping().groups &&
              out.classes == grouping().classes,
          "Expected room for samples x groups x classes probabilities.");
  store_->write_values(votes, out);
}

void GroupProbabilities::apply_extreme(FixedRule rule, VoteView votes, Decisions out) const {
  const bool least = rule == FixedRule::minimum;
  require(least || rule == FixedRule::maximum, "Expected the minimum or the maximum rule.");
  require_votes(votes, grouping().members, grouping().classes);
  out.require_shape(votes.rows, grouping().classes);
  const auto& kernel = kernels<FixedRuleKernels<double>>();
  const std::vector<double> weights(CellStore::kMaxRun, 1);
  const Index grain = rows_per_block(votes.rows, grouping());
  parallel_ranges(votes.rows, grain, [&](Index begin, Index end, int) {
    std::vector<double> extremes((end - begin) * out.classes, least ? 1 : 0), in_tile;
    store_->visit_values({votes.row(begin), end - begin, votes.cols}, [&](Index first, auto tile) {
      const Index n = tile.samples * tile.classes;
      in_tile.resize(n + kSpareScores);
      kernel.reduce(rule, tile, n * tile.members, weights.data(), in_tile.data());
      double* so_far = &extremes[first * out.classes];
      for (Index i = 0; i < n; ++i)
        so_far[i] = least ? std::min(so_far[i], in_tile[i]) : std::max(so_far[i], in_tile[i]);
    });
    out.write(begin, {extremes.data(), end - begin, out.classes}, ScoreScale::linear);
  });
}

GroupVotes::GroupVotes(TrainingVotes training, int order) {
  const TableRecipe recipe =
      make_recipe(training, order, UnseenCell::first_leading_vote, to_first_votes);
  store_ = std::make_shared<const SparseStore>(recipe, sample_occupancy(recipe));
}

const Grouping& GroupVotes::grouping() const { return store_->grouping(); }

void GroupVotes::transform(VoteView votes, MatrixView<ClassCode> out) const {
  require_votes(votes, grouping().members, grouping().classes);
  require(out.rows == votes.rows && out.cols == grouping().groups,
          "Expected room for samples x groups votes.");
  store_->write_labels(votes, out);
}

}  // namespace eoc::fusion
