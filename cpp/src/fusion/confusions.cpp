#include "eoc/fusion/confusions.hpp"

#include <algorithm>
#include <cmath>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"

namespace eoc::fusion {

void ConfusionView::check() const {
  const TupleLayout layout(members, classes, 1);
  constexpr auto kMisplaced =
      "Confusion counts need one weight for each of their ascending positions.";
  require(!positions.empty() && positions.size() == weights.size() && positions.front() >= 0 &&
              positions.back() < members * classes * classes,
          kMisplaced);
  parallel_ranges(std::ssize(positions), 1 << 15, [&](Index begin, Index end, int) {
    bool ascending = true, positive = true;
    for (Index i = begin; i < end; ++i) {
      ascending &= i == 0 || positions[i - 1] < positions[i];
      positive &= (weights[i] > 0) & (weights[i] < HUGE_VAL);
    }
    require(ascending, kMisplaced);
    require(positive, "Confusion counts must be positive and finite.");
  });
}

void Confusions::append(std::span<Confusions> parts) {
  std::size_t size = positions.size();
  for (const Confusions& part : parts) size += part.positions.size();
  positions.reserve(size);
  weights.reserve(size);
  for (Confusions& part : parts) {
    positions.insert(positions.end(), part.positions.begin(), part.positions.end());
    weights.insert(weights.end(), part.weights.begin(), part.weights.end());
    part = {};
    poll_interrupt();
  }
}

std::vector<double> ConfusionView::class_weights() const {
  std::vector<double> totals(classes);
  CellScratch scratch;
  for (const CellEntry& entry : entries(0, scratch)) totals[entry.label] += entry.value;
  return totals;
}

std::span<CellEntry> ConfusionView::entries(Index member, CellScratch& scratch) const {
  const Index start = member * classes * classes;
  const auto begin = std::ranges::lower_bound(positions, start);
  const auto end = std::ranges::lower_bound(positions, start + classes * classes);
  scratch.entries.resize(end - begin);
  CellEntry* entry = scratch.entries.data();
  const double* weight = weights.data() + (begin - positions.begin());
  // Dividing by multiplying: the half keeps rounding from crossing a whole number.
  const double per_class = 1.0 / classes;
  for (const std::int64_t position : std::span(begin, end)) {
    const auto vote = static_cast<Index>((position - start + 0.5) * per_class);
    *entry++ = {std::uint64_t(vote), *weight++, ClassCode(position - start - vote * classes)};
  }
  return scratch.entries;
}

Confusions count_confusions(TrainingVotes training) {
  training.check();
  const Index members = training.votes.cols;
  const Index classes = training.classes;
  const CellCounter counter(training, TupleLayout(members, classes, 1));
  const Index grain = ceil_div(1 << 15, training.votes.rows);
  std::vector<Confusions> parts(ceil_div(members, grain));
  std::vector<CellScratch> scratch(max_threads());
  parallel_ranges(members, grain, [&](Index begin, Index end, int thread) {
    Confusions part;
    for (Index member = begin; member < end; ++member) {
      const MemberTuple alone{static_cast<std::int32_t>(member)};
      const auto entries = counter.count(alone, scratch[thread]);
      std::size_t at = part.positions.size();
      part.positions.resize(at + entries.size());
      part.weights.resize(at + entries.size());
      for (const CellEntry& entry : entries) {
        part.positions[at] = (member * classes + entry.cell) * classes + entry.label;
        part.weights[at++] = entry.value;
      }
    }
    parts[begin / grain] = std::move(part);
  });
  Confusions all{members, classes, {}, {}};
  all.append(parts);
  return all;
}

// log(count + 1 / T) is log(1 + T count) less a constant, so empty entries add nothing.
VoteTable naive_bayes(ConfusionView confusions) {
  confusions.check();
  std::vector<double> bias = confusions.class_weights();
  for (double& size : bias) size = std::log(size) - confusions.members * std::log1p(size);
  const auto entries = [&](const MemberTuple& member, CellScratch& scratch) {
    const auto counts = confusions.entries(member[0], scratch);
    for (CellEntry& entry : counts) entry.value = std::log(1 + confusions.classes * entry.value);
    return counts;
  };
  return VoteTable({TupleLayout(confusions.members, confusions.classes, 1), entries,
                    confusions.entries_per_member(), UnseenCell::nothing, ScoreScale::logarithmic,
                    bias});
}

}  // namespace eoc::fusion
