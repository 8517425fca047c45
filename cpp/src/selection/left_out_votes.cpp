#include "selection/left_out_votes.hpp"

#include <algorithm>

#include "eoc/scores.hpp"
#include "kernels/votes.hpp"

namespace eoc {
namespace {

using fusion::CellEntry;

// With more classes, a cell is found by binary search and not in a table of all of them.
constexpr Index kMaxTabledClasses = 2048;

}  // namespace

LeftOutVotes::LeftOutVotes(VoteView votes, const Truth& truth)
    : training_{votes, truth.y, truth.weights, truth.n_classes},
      counter_(training_, fusion::TupleLayout(votes.cols, truth.n_classes, votes.cols > 1 ? 2 : 1)),
      columns_(votes.size()),
      heaviest_sample_(truth.weights.empty() ? 1 : std::ranges::max(truth.weights)) {
  kernels<VoteKernels>().transpose(votes, columns_.data(), votes.rows);
}

void LeftOutVotes::index_cells(std::span<const CellEntry> entries, Scratch& scratch) const {
  const Index n_classes = training_.classes;
  if (n_classes <= kMaxTabledClasses) scratch.positions.resize(n_classes * n_classes);
  scratch.cells.clear();
  for (std::uint32_t begin = 0, end; begin < entries.size(); begin = end) {
    const CellEntry* top_class = &entries[begin];
    double runner_up = 0;
    for (end = begin + 1; end < entries.size() && entries[end].cell == top_class->cell; ++end) {
      runner_up = std::max(runner_up, std::min(top_class->value, entries[end].value));
      if (entries[end].value > top_class->value) top_class = &entries[end];
    }
    if (!scratch.positions.empty())
      scratch.positions[top_class->cell] = std::uint32_t(scratch.cells.size());
    const bool is_safe = top_class->value * (1 - 2 * kTieTolerance) - heaviest_sample_ > runner_up;
    scratch.cells.push_back({begin, end, top_class->label, is_safe});
  }
}

// Leaves `tied` empty if the sample is alone in its cell.
void LeftOutVotes::find_top_classes(std::span<const CellEntry> cell, Index sample,
                                    std::vector<ClassCode>& tied) const {
  const auto without_sample = [&](const CellEntry& entry) {
    return entry.value - training_.weight(sample) * (entry.label == training_.target[sample]);
  };
  double heaviest = 0;
  for (const CellEntry& entry : cell) heaviest = std::max(heaviest, without_sample(entry));
  tied.clear();
  for (const CellEntry& entry : cell) {
    if (heaviest > 0 && without_sample(entry) >= heaviest * (1 - kTieTolerance))
      tied.push_back(entry.label);
  }
}

void LeftOutVotes::list_wrong_votes(Index first, Index second, Scratch& scratch,
                                    std::vector<WrongPairVote>& wrong_votes) const {
  const Index n_samples = training_.votes.rows;
  const std::span<const CellEntry> entries =
      counter_.count({std::int32_t(first), std::int32_t(second), 0}, scratch.counts);
  index_cells(entries, scratch);
  const ClassCode *firsts = &columns_[first * n_samples], *seconds = &columns_[second * n_samples];
  // A pool of one has only that member's own counts.
  const Index base = training_.votes.cols > 1 ? training_.classes : 0;
  const auto key_of = [&](const Scratch::Cell& cell) { return entries[cell.begin].cell; };
  for (Index sample = 0; sample < n_samples; ++sample) {
    if (training_.weight(sample) == 0) continue;
    const std::uint64_t key = firsts[sample] * base + seconds[sample];
    const Scratch::Cell& cell = scratch.positions.empty()
                                    ? *std::ranges::lower_bound(scratch.cells, key, {}, key_of)
                                    : scratch.cells[scratch.positions[key]];
    const auto vote = [&](ClassCode label, std::size_t n_tied) {
      if (label == training_.target[sample]) return;
      wrong_votes.push_back({std::uint32_t(sample), std::uint16_t(first), std::uint16_t(second),
                             label, std::uint16_t(n_tied)});
    };
    if (cell.is_safe) {
      vote(cell.top_class, 1);
      continue;
    }
    find_top_classes(entries.subspan(cell.begin, cell.end - cell.begin), sample, scratch.tied);
    if (scratch.tied.empty()) {
      scratch.tied.push_back(firsts[sample]);
      if (seconds[sample] != firsts[sample]) scratch.tied.push_back(seconds[sample]);
    }
    for (const ClassCode label : scratch.tied) vote(label, scratch.tied.size());
  }
}

}  // namespace eoc
