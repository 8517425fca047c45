#include "eoc/fusion/majority.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"
#include "fusion/tally.hpp"
#include "kernels/few_classes.hpp"
#include "kernels/votes.hpp"

namespace eoc::fusion {
namespace {

// The fewest members that hold most of the weight, whoever they are.
Index sure_majority(std::vector<double> weights) {
  std::ranges::sort(weights);
  std::partial_sum(weights.begin(), weights.end(), weights.begin());
  return std::ranges::upper_bound(weights, weights.back() * (0.5 + 1e-9)) - weights.begin() + 1;
}

void count_few_classes(VoteView votes, Decisions out) {
  parallel_ranges(votes.rows, ceil_div(1 << 17, votes.cols + 16), [&](Index begin, Index end, int) {
    const Decisions part = out.slice(begin, end);
    kernels<FewClassKernels>().plurality({votes.row(begin), votes.rows - begin, votes.cols},
                                         nullptr, part.rows, out.classes, part.labels,
                                         part.probabilities);
  });
}

void count_votes(VoteView votes, std::span<const double> member_weights, Decisions out) {
  if (member_weights.empty() && out.classes <= kFewClasses) return count_few_classes(votes, out);
  std::vector<double> weights(member_weights.begin(), member_weights.end());
  weights.resize(votes.cols, 1);
  const std::vector<Index> needed(
      out.classes, member_weights.empty() ? votes.cols / 2 + 1 : sure_majority(weights));
  const Index row_cost = votes.cols + (out.labels ? 16 : 2 * out.classes);
  parallel_ranges(
      votes.rows, round_up(ceil_div(1 << 16, row_cost), 8), [&](Index begin, Index end, int) {
        const VoteView part{votes.row(begin), end - begin, votes.cols};
        std::vector<Index> open(part.rows);
        if (out.labels != nullptr) {
          open.resize(kernels<VoteKernels>().label_agreed(part, needed.data(), out.labels + begin,
                                                          open.data()));
        } else {
          std::iota(open.begin(), open.end(), 0);
        }
        if (member_weights.empty()) return tally_plurality(part, open, out.slice(begin, end));
        tally_rows(part, open, out.slice(begin, end),
                   [&](double total, Index member, ClassCode) { return total + weights[member]; });
      });
}

}  // namespace

void majority_vote(VoteView votes, std::span<const double> member_weights, Decisions out) {
  require_votes(votes, votes.cols, out.classes);
  require_weights(member_weights, votes.cols);
  out.require_shape(votes.rows, out.classes);
  count_votes(votes, member_weights, out);
}

bool majority_vote(StridedView labels, LabelKeys keys, Decisions out) {
  require(labels.cols >= 1, "A rule needs at least one member.");
  require_codes(keys.codes, out.classes);
  out.require_shape(labels.rows, out.classes);
  return visit_encoded(labels, keys, [&](Index first, VoteView votes) {
    count_votes(votes, {}, out.slice(first, first + votes.rows));
  });
}

}  // namespace eoc::fusion
