// The behaviour-knowledge space of Huang and Suen (1995), and Wernecke's (1992) cautious form.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "eoc/fusion/decisions.hpp"

namespace eoc::fusion {

// Cell i is one combination of all members' votes, first seen on training row first_rows[i]. Its
// classes and their weights lie from starts[i] up to starts[i + 1].
struct BehaviorCounts {
  std::vector<std::int64_t> first_rows;
  std::vector<std::int64_t> starts;
  std::vector<ClassCode> labels;
  std::vector<double> weights;
};

BehaviorCounts count_behaviors(TrainingVotes training);

// The same counts, with each cell's votes as a row of `combinations`.
struct BehaviorView {
  VoteView combinations;
  std::span<const std::int64_t> starts;
  std::span<const ClassCode> labels;
  std::span<const double> weights;
  Index classes = 0;
};

// Members x votes: how often a member is right when it gives that vote; 0 if it never gave it.
std::vector<double> vote_reliability(BehaviorView cells);

class RowIndex;

// Reads its arguments in place, so they must outlive it.
class BehaviorSpace {
 public:
  // A cell decides if one class leads it. Otherwise the plurality vote does.
  explicit BehaviorSpace(BehaviorView cells);

  // Wernecke's rule. A cell decides if its leader's 95% Wilson interval is clear of the others'.
  // Otherwise the vote with the highest `reliability` (members x votes) does.
  BehaviorSpace(BehaviorView cells, MatrixView<const double> reliability);

  void predict(VoteView votes, Decisions out) const;
  Index n_classes() const { return cells_.classes; }

 private:
  void index_decisive_cells();
  void fall_back(VoteView votes, std::span<const Index> rows, Decisions out) const;

  BehaviorView cells_;
  MatrixView<const double> reliability_;
  std::vector<ClassCode> leaders_;
  std::shared_ptr<const RowIndex> index_;
};

}  // namespace eoc::fusion
