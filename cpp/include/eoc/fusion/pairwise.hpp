// The pairwise confusion matrices of Ko, Sabourin and Britto (2006), and their third order.
#pragma once

#include "eoc/fusion/fixed_rules.hpp"
#include "eoc/fusion/vote_table.hpp"

namespace eoc::fusion {

enum class PairRule { majority, sum };

// With fewer members than `order`, they form one group.
VoteTable pairwise_confusion(TrainingVotes training, PairRule rule, int order = 2);

class SparseStore;

// The transformation itself: each pair, or group, as a member for another rule to fuse.
class GroupProbabilities {
 public:
  GroupProbabilities(TrainingVotes training, int order);

  // `out` is samples x groups x classes.
  void transform(VoteView votes, CubeView<double> out) const;
  // The minimum or the maximum rule on those probabilities, which it never holds.
  void apply_extreme(FixedRule rule, VoteView votes, Decisions out) const;
  const Grouping& grouping() const;

 private:
  std::shared_ptr<const CellStore> store_;
};

// Each group's most probable class, the first on a tie.
class GroupVotes {
 public:
  GroupVotes(TrainingVotes training, int order);

  // `out` is samples x groups.
  void transform(VoteView votes, MatrixView<ClassCode> out) const;
  const Grouping& grouping() const;

 private:
  std::shared_ptr<const SparseStore> store_;
};

}  // namespace eoc::fusion
