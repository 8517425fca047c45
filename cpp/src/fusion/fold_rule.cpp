#include <algorithm>
#include <cmath>

#include "eoc/checks.hpp"
#include "eoc/fusion/fixed_rules.hpp"
#include "eoc/fusion/pair_fusion.hpp"
#include "eoc/parallel.hpp"
#include "fusion/group_outputs.hpp"

namespace eoc::fusion {
namespace {

// add(group, said, share, values) changes a cell's values for a share of the group's output.
template <class Add>
VoteTable fold_cells(TrainingVotes training, const Grouping& grouping, GroupOutput output,
                     ScoreScale scale, std::span<const double> bias, double start, Add add) {
  const Index classes = grouping.classes;
  const double size = static_cast<double>(grouping.cells_per_group()) * classes;
  require_memory(8 * size * (grouping.groups + 4 * max_threads()), "A rule on pairs");
  const CellCounter counter(training, grouping);
  const auto entries = [&](const Group& group, CellScratch& scratch) {
    const Index position = grouping.position(group);
    std::span<CellEntry> counts = counter.count(group, scratch);
    std::vector<double>& values = scratch.sums;
    values.assign(grouping.cells_per_group() * classes, start);
    for (std::uint64_t cell = 0; cell < grouping.cells_per_group(); ++cell) {
      give_output(grouping, output, cell, take_cell(counts, cell), [&](Index said, double share) {
        add(position, said, share, &values[cell * classes]);
      });
    }
    scratch.entries.resize(values.size());
    for (std::uint64_t cell = 0, i = 0; cell < grouping.cells_per_group(); ++cell) {
      for (ClassCode c = 0; c < classes; ++c, ++i) scratch.entries[i] = {cell, values[i], c};
    }
    return std::span<const CellEntry>(scratch.entries);
  };
  return VoteTable({grouping,
                    entries,
                    training.votes.rows,
                    UnseenCell::nothing,
                    scale,
                    {bias.begin(), bias.end()}});
}

// `scores(group, said)` points to what the rule adds for each class when the group says `said`.
template <class Scores>
VoteTable fold_scores(TrainingVotes training, const Grouping& grouping, GroupOutput output,
                      ScoreScale scale, std::span<const double> bias, Scores scores) {
  return fold_cells(training, grouping, output, scale, bias, 0,
                    [&](Index group, Index said, double share, double* values) {
                      const double* added = scores(group, said);
                      for (Index c = 0; c < grouping.classes; ++c) values[c] += share * added[c];
                    });
}

}  // namespace

VoteTable fold_product(TrainingVotes training, int order) {
  return fold_cells(training, group_members(training, order), GroupOutput::probabilities,
                    ScoreScale::logarithmic, {}, std::log(kProductFloor),
                    [](Index, Index said, double share, double* values) {
                      values[said] = std::log(std::max(share, kProductFloor));
                    });
}

VoteTable fold_rule(TrainingVotes training, int order, GroupOutput output,
                    const LinearModel& rule) {
  const Grouping grouping = group_members(training, order);
  const Index classes = grouping.classes;
  require(rule.n_classes() == classes && rule.n_features() == grouping.groups * classes,
          "The rule was not fitted on these groups.");
  return fold_scores(
      training, grouping, output, ScoreScale::logarithmic, rule.intercepts(),
      [&](Index group, Index said) { return rule.coefficients(group * classes + said); });
}

VoteTable fold_rule(TrainingVotes training, int order, const VoteTable& rule) {
  const Grouping grouping = group_members(training, order);
  const Grouping& singles = rule.grouping();
  require(singles.order == 1 && singles.members == grouping.groups &&
              singles.classes == grouping.classes,
          "The rule was not fitted on these groups.");
  const std::vector<double> values = rule.unanimous_values();
  const CubeView<const double> cube{values.data(), singles.classes, singles.members,
                                    singles.classes};
  return fold_scores(training, grouping, GroupOutput::vote, rule.scale(), rule.bias(),
                     [&](Index group, Index said) { return cube.at(said, group); });
}

}  // namespace eoc::fusion
