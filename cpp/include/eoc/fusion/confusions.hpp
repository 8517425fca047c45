// Each member's own confusion matrix, and the rules that are built from these.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "eoc/fusion/vote_table.hpp"

namespace eoc::fusion {

// The non-zero entries of a members x votes x true classes array, by ascending flat position.
struct ConfusionView {
  Index members = 0;
  Index classes = 0;
  std::span<const std::int64_t> positions;
  std::span<const double> weights;

  void check() const;
  std::vector<double> class_weights() const;
  Index entries_per_member() const { return std::ssize(positions) / members; }
  std::span<CellEntry> entries(Index member, CellScratch& scratch) const;
};

// The same, with their storage.
struct Confusions {
  Index members = 0;
  Index classes = 0;
  std::vector<std::int64_t> positions;
  std::vector<double> weights;

  // Empties the parts, which follow each other in position.
  void append(std::span<Confusions> parts);
  operator ConfusionView() const { return {members, classes, positions, weights}; }
};

Confusions count_confusions(TrainingVotes training);

// Prior x the product over members of (count + 1 / classes) / (class size + 1).
VoteTable naive_bayes(ConfusionView confusions);

}  // namespace eoc::fusion
