#include "eoc/densities/qdc.hpp"

#include <numeric>

#include "densities/qdc_downdate.hpp"
#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"

namespace eoc::densities {
namespace {

// The queries in blocks. A group's queries stay together, so that they share its downdates.
Buckets plan_blocks(const Queries& queries, Index n_training_rows) {
  const Index n_queries = queries.rows.rows;
  const Index usual = std::clamp(round_up(n_queries / (8 * max_threads()), kTileQueries),
                                 kTileQueries, 4 * kTileQueries);
  Buckets blocks;
  if (queries.groups.empty()) {
    blocks.items.resize(n_queries);
    std::iota(blocks.items.begin(), blocks.items.end(), 0);
  } else {
    blocks = {n_queries, n_training_rows, [&](Index q) { return queries.groups[q]; }};
  }
  const auto splits_group = [&](Index end) {
    return !queries.groups.empty() &&
           queries.groups[blocks.items[end - 1]] == queries.groups[blocks.items[end]];
  };
  blocks.starts = {0};
  for (Index end = 0; end < n_queries; blocks.starts.push_back(end)) {
    end = std::min(end + usual, n_queries);
    while (end < n_queries && splits_group(end)) ++end;
  }
  return blocks;
}

// Answers one block of queries for one member after another.
class BlockScorer {
 public:
  BlockScorer(const QdcModel& model, const Queries& queries, std::span<const Index> chosen,
              const Buckets& positions_by_group)
      : model_(model),
        chosen_(chosen),
        n_classes_(model.layout.n_classes),
        tiles_(model, queries.rows, chosen),
        downdates_(model, queries, chosen, positions_by_group),
        distances_(round_up(tiles_.size(), kTileQueries)),
        class_scores_(distances_.size()),
        scores_(distances_.size() * n_classes_) {}

  void answer(Index member, const Answers& answers) {
    for (Index c = 0; c < n_classes_; ++c) score_class(member, c);
    const auto& kernel = kernels<GaussianKernels>();
    for (Index first = 0; first < tiles_.size(); first += kTileQueries) {
      const Index count = std::min(kTileQueries, tiles_.size() - first);
      double* scores = &scores_[first * n_classes_];
      if (answers.wants_votes()) {
        ClassCode winners[kTileQueries];
        kernel.winners(scores, n_classes_, count, winners);
        for (Index q = 0; q < count; ++q) answers.put_vote(chosen_[first + q], member, winners[q]);
      } else {
        kernel.normalize(scores, n_classes_, count);
        for (Index q = 0; q < count; ++q) {
          answers.put_probabilities(chosen_[first + q], member, scores + q, kTileQueries);
        }
      }
    }
  }

 private:
  void score_class(Index member, Index c) {
    const Gaussian& gaussian = model_.gaussian(member, c);
    work_ += (gaussian.size() + 8) * (gaussian.size() + 8) * std::ssize(distances_);
    if (work_ > (1 << 24)) {
      poll_interrupt();
      work_ = 0;
    }
    const Index n_queries = tiles_.size();
    tiles_.measure(gaussian, model_.members[member].columns.data(), 0, n_queries,
                   distances_.data());
    std::transform(distances_.data(), distances_.data() + n_queries, class_scores_.data(),
                   gaussian.score());
    downdates_.apply(member, c, tiles_, distances_.data(), class_scores_.data());
    for (Index first = 0; first < n_queries; first += kTileQueries) {
      std::copy_n(&class_scores_[first], kTileQueries,
                  &scores_[first * n_classes_ + c * kTileQueries]);
    }
  }

  const QdcModel& model_;
  std::span<const Index> chosen_;
  Index n_classes_;
  QueryTiles tiles_;
  Downdates downdates_;
  Buffer<double> distances_;
  Buffer<double> class_scores_;
  // Tiles x classes x kTileQueries.
  Buffer<double> scores_;
  Index work_ = 0;
};

}  // namespace

QdcPool::QdcPool(const TrainingSet& training, const std::vector<Subspace>& subspaces,
                 double regularization)
    : model_(std::make_shared<QdcModel>(training, subspaces, regularization)) {}

Index QdcPool::n_members() const { return model_->layout.n_members(); }

Index QdcPool::n_classes() const { return model_->layout.n_classes; }

void QdcPool::predict(const Queries& queries, const Answers& answers) const {
  const PoolLayout& layout = model_->layout;
  layout.check(queries);
  answers.require_shape(queries.rows.rows, n_members(), n_classes());
  const Buckets positions_by_group = layout.positions_by_group(queries);
  const Buckets blocks = plan_blocks(queries, layout.n_training_rows);
  for_each_block(std::ssize(blocks.starts) - 1, n_members(), answers,
                 [&](Index block, Index first_member, Index end_member) {
                   BlockScorer scorer(*model_, queries, blocks[block], positions_by_group);
                   for (Index m = first_member; m < end_member; ++m) scorer.answer(m, answers);
                 });
}

}  // namespace eoc::densities
