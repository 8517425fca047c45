// The pairwise confusion matrices of Ko, Sabourin and Britto (2006), and their third order.
#pragma once

#include "eoc/fusion/fixed_rules.hpp"
#include "eoc/fusion/vote_table.hpp"

namespace eoc::fusion {

enum class PairRule { majority, sum };

// With fewer members than `order`, they form one tuple.
VoteTable pairwise_confusion(TrainingVotes training, PairRule rule, int order = 2);

class SparseStore;

// The transformation itself: each pair, or tuple, as a member for another rule to fuse.
class TupleProbabilities {
 public:
  TupleProbabilities(TrainingVotes training, int order);

  // `out` is samples x tuples x classes.
  void transform(VoteView votes, CubeView<double> out) const;
  // The minimum or the maximum rule on those probabilities, which it never holds.
  void apply_extreme(FixedRule rule, VoteView votes, Decisions out) const;
  const TupleLayout& layout() const;

 private:
  std::shared_ptr<const CellStore> store_;
};

// Each tuple's most probable class, the first on a tie.
class TupleVotes {
 public:
  TupleVotes(TrainingVotes training, int order);

  // `out` is samples x tuples.
  void transform(VoteView votes, MatrixView<ClassCode> out) const;
  const TupleLayout& layout() const;

 private:
  std::shared_ptr<const SparseStore> store_;
};

}  // namespace eoc::fusion
