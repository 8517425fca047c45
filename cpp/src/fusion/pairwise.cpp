#include "eoc/fusion/pairwise.hpp"

#include "eoc/checks.hpp"
#include "fusion/sparse_store.hpp"
#include "fusion/tuple_outputs.hpp"
#include "kernels/fixed_rules.hpp"

namespace eoc::fusion {
namespace {

// The recipe reads `training` in place.
TableRecipe make_recipe(TrainingVotes training, int order, UnseenCell unseen,
                        CountConverter convert) {
  const TupleLayout layout = lay_out_tuples(training, order);
  const auto counter = std::make_shared<const CellCounter>(training, layout);
  const auto entries = [=](const MemberTuple& tuple, CellScratch& scratch) {
    return convert(counter->count(tuple, scratch));
  };
  return {layout, entries, training.votes.rows, unseen};
}

}  // namespace

VoteTable pairwise_confusion(TrainingVotes training, PairRule rule, int order) {
  return VoteTable(rule == PairRule::majority
                       ? make_recipe(training, order, UnseenCell::leading_votes, to_votes)
                       : make_recipe(training, order, UnseenCell::own_votes, to_probabilities));
}

TupleProbabilities::TupleProbabilities(TrainingVotes training, int order)
    : store_(make_store(make_recipe(training, order, UnseenCell::own_votes, to_probabilities))) {}

const TupleLayout& TupleProbabilities::layout() const { return store_->layout(); }

void TupleProbabilities::transform(VoteView votes, CubeView<double> out) const {
  require_votes(votes, layout().members, layout().classes);
  require(out.samples == votes.rows && out.members == layout().tuples &&
              out.classes == layout().classes,
          "Expected space for samples x tuples x classes probabilities.");
  store_->write_values(votes, out);
}

void TupleProbabilities::apply_extreme(FixedRule rule, VoteView votes, Decisions out) const {
  const bool least = rule == FixedRule::minimum;
  require(least || rule == FixedRule::maximum, "Expected the minimum or the maximum rule.");
  require_votes(votes, layout().members, layout().classes);
  out.require_shape(votes.rows, layout().classes);
  const auto& kernel = kernels<FixedRuleKernels<double>>();
  const std::vector<double> weights(CellStore::kMaxRun, 1);
  const Index grain = rows_per_block(votes.rows, layout());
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

TupleVotes::TupleVotes(TrainingVotes training, int order) {
  const TableRecipe recipe =
      make_recipe(training, order, UnseenCell::first_leading_vote, to_first_votes);
  store_ = std::make_shared<const SparseStore>(recipe, sample_occupancy(recipe));
}

const TupleLayout& TupleVotes::layout() const { return store_->layout(); }

void TupleVotes::transform(VoteView votes, MatrixView<ClassCode> out) const {
  require_votes(votes, layout().members, layout().classes);
  require(out.rows == votes.rows && out.cols == layout().tuples,
          "Expected space for samples x tuples votes.");
  store_->write_labels(votes, out);
}

}  // namespace eoc::fusion
