#include "eoc/fusion/pairwise.hpp"

#include <algorithm>

#include "eoc/checks.hpp"
#include "eoc/scores.hpp"
#include "fusion/sparse_store.hpp"

namespace eoc::fusion {
namespace {

// Equation 6: the share of a cell's weight that each class has.
std::span<const CellEntry> to_probabilities(std::span<CellEntry> entries) {
  for_each_cell(entries, [](std::span<CellEntry> cell) {
    double total = 0;
    for (const CellEntry& entry : cell) total += entry.value;
    for (CellEntry& entry : cell) entry.value /= total;
  });
  return entries;
}

// One vote for each cell, shared among its heaviest classes.
std::span<const CellEntry> to_votes(std::span<CellEntry> entries) {
  CellEntry* kept = entries.data();
  for_each_cell(entries, [&](std::span<CellEntry> cell) {
    double heaviest = 0;
    for (const CellEntry& entry : cell) heaviest = std::max(heaviest, entry.value);
    CellEntry* const first = kept;
    for (const CellEntry entry : cell) {
      *kept = {entry.cell, 1, entry.label};
      kept += entry.value >= heaviest * (1 - kTieTolerance);
    }
    if (kept - first == 1) return;
    for (CellEntry* tied = first; tied < kept; ++tied) tied->value /= kept - first;
  });
  return {entries.data(), kept};
}

std::span<const CellEntry> to_first_votes(std::span<CellEntry> entries) {
  const auto tied = entries.first(to_votes(entries).size());
  const auto firsts =
      tied.first(tied.size() - std::ranges::unique(tied, {}, &CellEntry::cell).size());
  for (CellEntry& entry : firsts) entry.value = 1;
  return firsts;
}

// The recipe reads `training` in place.
TableRecipe make_recipe(TrainingVotes training, int order, UnseenCell unseen,
                        std::span<const CellEntry> (*convert)(std::span<CellEntry>)) {
  training.check();
  const Index members = training.votes.cols;
  const Grouping grouping(members, training.classes,
                          static_cast<int>(std::min<Index>(order, members)));
  const auto counter = std::make_shared<const CellCounter>(training, grouping);
  const auto entries = [=](const Group& group, CellScratch& scratch) {
    return convert(counter->count(group, scratch));
  };
  return {grouping, entries, unseen};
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
      make_recipe(training, order, UnseenCell::leading_votes, to_first_votes);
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
