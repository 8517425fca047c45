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

class RowIndex;

// Reads its arguments in place, so they must outlive it.
class BehaviorSpace {
 public:
  // A cell decides if one class leads it. If `cautious`, as in Wernecke's rule, the leader's 95%
  // Wilson interval must also be clear of the others'.
  BehaviorSpace(BehaviorView cells, bool cautious);

  // Overwrites the decisions of the rows whose cell decides. The others keep the caller's fallback.
  void overrule(VoteView votes, Decisions out) const;
  Index n_classes() const { return cells_.classes; }

 private:
  void write_cell(Index cell, Index row, Decisions out) const;

  BehaviorView cells_;
  std::vector<ClassCode> leaders_;
  std::shared_ptr<const RowIndex> index_;
};

}  // namespace eoc::fusion
