#include "eoc/fusion/pairwise.hpp"

#include "eoc/checks.hpp"
#include "fusion/group_outputs.hpp"
#include "fusion/sparse_store.hpp"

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
