#include "eoc/fusion/confusions.hpp"

#include <algorithm>
#include <cmath>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"

namespace eoc::fusion {

void Confusions::check() const {
  const Grouping grouping(members, classes, 1);
  require(!positions.empty() && positions.size() == weights.size() && positions.front() >= 0 &&
              positions.back() < members * classes * classes &&
              std::ranges::adjacent_find(positions, std::greater_equal{}) == positions.end(),
          "Confusion counts need one weight for each of their ascending positions.");
  require(std::ranges::all_of(weights, [](double w) { return w > 0 && std::isfinite(w); }),
          "Confusion counts must be positive and finite.");
}

std::vector<double> Confusions::class_weights() const {
  std::vector<double> totals(classes);
  CellScratch scratch;
  for (const CellEntry& entry : entries(0, scratch)) totals[entry.label] += entry.value;
  return totals;
}

std::span<CellEntry> Confusions::entries(Index member, CellScratch& scratch) const {
  const Index start = member * classes * classes;
  const auto begin = std::ranges::lower_bound(positions, start);
  const auto end = std::ranges::lower_bound(positions, start + classes * classes);
  scratch.entries.clear();
  const auto width = static_cast<std::uint32_t>(classes);
  for (auto at = begin; at < end; ++at) {
    const auto within = static_cast<std::uint32_t>(*at - start);
    scratch.entries.push_back(
        {within / width, weights[at - positions.begin()], static_cast<ClassCode>(within % width)});
  }
  return scratch.entries;
}

Confusions count_confusions(TrainingVotes training) {
  training.check();
  const Index members = training.votes.cols;
  const Index classes = training.classes;
  const CellCounter counter(training, Grouping(members, classes, 1));
  const Index grain = ceil_div(1 << 15, training.votes.rows);
  std::vector<Confusions> parts(ceil_div(members, grain));
  std::vector<CellScratch> scratch(max_threads());
  parallel_ranges(members, grain, [&](Index begin, Index end, int thread) {
    Confusions part;
    for (Index member = begin; member < end; ++member) {
      const Group alone{static_cast<std::int32_t>(member)};
      for (const CellEntry& entry : counter.count(alone, scratch[thread])) {
        part.positions.push_back((member * classes + entry.cell) * classes + entry.label);
        part.weights.push_back(entry.value);
      }
    }
    parts[begin / grain] = std::move(part);
  });
  Confusions all{members, classes, {}, {}};
  for (const Confusions& part : parts) {
    all.positions.insert(all.positions.end(), part.positions.begin(), part.positions.end());
    all.weights.insert(all.weights.end(), part.weights.begin(), part.weights.end());
  }
  return all;
}

std::vector<double> vote_reliability(const Confusions& confusions) {
  confusions.check();
  require_memory(8.0 * confusions.members * confusions.classes, "The members' reliabilities");
  std::vector<double> reliability(confusions.members * confusions.classes);
  CellScratch scratch;
  for (Index member = 0; member < confusions.members; ++member) {
    for_each_cell(confusions.entries(member, scratch), [&](std::span<const CellEntry> cell) {
      double right = 0;
      double total = 0;
      for (const CellEntry& entry : cell) {
        right += entry.label == entry.cell ? entry.value : 0;
        total += entry.value;
      }
      reliability[member * confusions.classes + cell[0].cell] = right / total;
    });
  }
  return reliability;
}

// log(count + 1 / T) is log(1 + T count) less a constant, so empty entries add nothing.
VoteTable naive_bayes(const Confusions& confusions) {
  confusions.check();
  std::vector<double> bias = confusions.class_weights();
  for (double& size : bias) size = std::log(size) - confusions.members * std::log1p(size);
  const auto entries = [&](const Group& member, CellScratch& scratch) {
    const auto counts = confusions.entries(member[0], scratch);
    for (CellEntry& entry : counts) entry.value = std::log(1 + confusions.classes * entry.value);
    return counts;
  };
  return VoteTable({Grouping(confusions.members, confusions.classes, 1), entries,
                    UnseenCell::nothing, ScoreScale::logarithmic, bias});
}

}  // namespace eoc::fusion
