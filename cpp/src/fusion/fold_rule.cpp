#include <algorithm>
#include <cmath>

#include "eoc/checks.hpp"
#include "eoc/fusion/fixed_rules.hpp"
#include "eoc/fusion/pair_fusion.hpp"
#include "eoc/parallel.hpp"
#include "fusion/tuple_outputs.hpp"

namespace eoc::fusion {
namespace {

// add(tuple, said, share, values) changes a cell's values for a share of the tuple's output.
template <class Add>
VoteTable fold_cells(TrainingVotes training, const TupleLayout& layout, TupleOutput output,
                     std::span<const double> bias, double start, Add add) {
  const Index classes = layout.classes;
  const double size = static_cast<double>(layout.cells_per_tuple()) * classes;
  require_memory(8 * size * (layout.tuples + 4 * max_threads()), "A rule on pairs");
  const CellCounter counter(training, layout);
  const auto entries = [&](const MemberTuple& tuple, CellScratch& scratch) {
    const Index position = layout.position(tuple);
    std::span<CellEntry> counts = counter.count(tuple, scratch);
    std::vector<double>& values = scratch.sums;
    values.assign(layout.cells_per_tuple() * classes, start);
    for (std::uint64_t cell = 0; cell < layout.cells_per_tuple(); ++cell) {
      give_output(layout, output, cell, take_cell(counts, cell), [&](Index said, double share) {
        add(position, said, share, &values[cell * classes]);
      });
    }
    scratch.entries.resize(values.size());
    for (std::uint64_t cell = 0, i = 0; cell < layout.cells_per_tuple(); ++cell) {
      for (ClassCode c = 0; c < classes; ++c, ++i) scratch.entries[i] = {cell, values[i], c};
    }
    return std::span<const CellEntry>(scratch.entries);
  };
  return VoteTable({layout,
                    entries,
                    training.votes.rows,
                    UnseenCell::nothing,
                    ScoreScale::logarithmic,
                    {bias.begin(), bias.end()}});
}

}  // namespace

VoteTable fold_product(TrainingVotes training, int order) {
  return fold_cells(training, lay_out_tuples(training, order), TupleOutput::probabilities, {},
                    std::log(kProductFloor), [](Index, Index said, double share, double* values) {
                      values[said] = std::log(std::max(share, kProductFloor));
                    });
}

VoteTable fold_rule(TrainingVotes training, int order, TupleOutput output,
                    MatrixView<const double> coefficients, std::span<const double> intercepts) {
  const TupleLayout layout = lay_out_tuples(training, order);
  const Index classes = layout.classes;
  require(coefficients.cols == classes && coefficients.rows == layout.tuples * classes,
          "The rule was not fitted on these tuples.");
  require_intercepts(intercepts);
  return fold_cells(training, layout, output, intercepts, 0,
                    [&](Index tuple, Index said, double share, double* values) {
                      const double* added = coefficients.row(tuple * classes + said);
                      for (Index c = 0; c < classes; ++c) values[c] += share * added[c];
                    });
}

}  // namespace eoc::fusion
