#include "eoc/fusion/confusions.hpp"

#include <algorithm>
#include <cmath>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"

namespace eoc::fusion {

Confusions concatenate(std::span<Confusions> parts) {
  std::size_t size = 0;
  for (const Confusions& part : parts) size += part.positions.size();
  Confusions all;
  all.positions.reserve(size);
  all.weights.reserve(size);
  for (Confusions& part : parts) {
    all.positions.insert(all.positions.end(), part.positions.begin(), part.positions.end());
    all.weights.insert(all.weights.end(), part.weights.begin(), part.weights.end());
    part = {};
    poll_interrupt();
  }
  return all;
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
      for (const CellEntry& entry : counter.count(alone, scratch[thread])) {
        part.positions.push_back((member * classes + entry.cell) * classes + entry.label);
        part.weights.push_back(entry.value);
      }
    }
    parts[begin / grain] = std::move(part);
  });
  return concatenate(parts);
}

VoteTable vote_scores(Index members, std::span<const std::int64_t> positions,
                      std::span<const double> values, std::span<const double> intercepts) {
  const Index classes = std::ssize(intercepts), per_member = classes * classes;
  const TupleLayout layout(members, classes, 1);
  require(!positions.empty() && positions.size() == values.size() && positions.front() >= 0 &&
              positions.back() < members * per_member &&
              std::ranges::adjacent_find(positions, std::greater_equal{}) == positions.end(),
          "Confusion counts need one value for each of their ascending positions.");
  require(std::ranges::all_of(values, [](double value) { return std::isfinite(value); }),
          "The values of votes must be finite.");
  require_intercepts(intercepts);
  const auto entries = [&](const MemberTuple& member, CellScratch& scratch) {
    const Index start = member[0] * per_member;
    scratch.entries.clear();
    for (Index i = std::ranges::lower_bound(positions, start) - positions.begin();
         i < std::ssize(positions) && positions[i] < start + per_member; ++i) {
      const std::uint64_t place = positions[i] - start;
      scratch.entries.push_back({place / classes, values[i], ClassCode(place % classes)});
    }
    return std::span<const CellEntry>(scratch.entries);
  };
  return VoteTable({layout,
                    entries,
                    std::ssize(positions) / members,
                    UnseenCell::nothing,
                    ScoreScale::logarithmic,
                    {intercepts.begin(), intercepts.end()}});
}

}  // namespace eoc::fusion
