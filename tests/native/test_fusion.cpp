#include <algorithm>
#include <numeric>

#include "eoc/fusion/fixed_rules.hpp"
#include "eoc/fusion/majority.hpp"
#include "eoc/fusion/pairwise.hpp"
#include "harness.hpp"
#include "reference/definitions.hpp"

namespace eoc::testing {
namespace {

using namespace reference;
using namespace fusion;

template <class Decide>
void check_rule(Decide decide, const Table<double>& expected, double tolerance, const char* what) {
  Table<double> probabilities(expected.rows, expected.cols);
  std::vector<ClassCode> labels(expected.rows);
  decide(Decisions{expected.rows, expected.cols, nullptr, probabilities.values.data()});
  decide(Decisions{expected.rows, expected.cols, labels.data(), nullptr});
  expect_close(probabilities.values, expected.values, tolerance, what, "'s probability");
  expect_equal(labels, winners(probabilities, expected.cols), what, "'s label");
}

EOC_TEST(the_vote_matches_its_definition) {
  for (const auto& [n_members, n_classes] : {std::pair{4, 2}, {37, 5}, {300, 11}, {9, 300}}) {
    const auto votes = random_votes(211, n_members, n_classes, 0.6, 1).table;
    check_rule([&](Decisions out) { fusion::majority_vote(votes.view(), {}, out); },
               reference::majority_vote(votes, n_classes), 1e-12, "The vote");
  }
}

EOC_TEST(pairwise_confusion_matches_its_definition) {
  for (const Index n_classes : {2, 3, 10, 70}) {
    auto training = random_votes(300, 9, n_classes, 0.75, 1);
    if (n_classes == 3) training.weights = some_weights(300);
    const auto queries = random_votes(133, 9, n_classes, 0.75, 2).table;
    for (const PairRule rule : {PairRule::majority, PairRule::sum}) {
      const VoteTable table = fusion::pairwise_confusion(
          {training.table.view(), training.y, training.weights, n_classes}, rule);
      check_rule([&](Decisions out) { table.predict(queries.view(), out); },
                 reference::pairwise_confusion(training, queries, rule == PairRule::majority), 1e-9,
                 "PCM");
    }
  }
}

double reduced(FixedRule rule, std::vector<double> values) {
  std::ranges::sort(values);
  switch (rule) {
    case FixedRule::sum:
      return std::accumulate(values.begin(), values.end(), 0.0);
    case FixedRule::product:
      return std::accumulate(values.begin(), values.end(), 1.0, std::multiplies{});
    case FixedRule::minimum:
      return values.front();
    case FixedRule::maximum:
      return values.back();
    default:
      return values[values.size() / 2] + values[(values.size() - 1) / 2];
  }
}

template <class Real>
void check_fixed_rules(Index n_members, Index n_classes) {
  const auto outputs = random_probabilities(53, n_members, n_classes, 1).table.as<Real>();
  for (const FixedRule rule : {FixedRule::sum, FixedRule::product, FixedRule::minimum,
                               FixedRule::maximum, FixedRule::median}) {
    Table<double> expected(outputs.rows, n_classes);
    for (Index r = 0; r < outputs.rows; ++r) {
      for (Index c = 0; c < n_classes; ++c) {
        std::vector<double> values;
        for (Index m = 0; m < n_members; ++m) values.push_back(outputs(r, m * n_classes + c));
        expected(r, c) = reduced(rule, values);
      }
    }
    normalize(expected, n_classes);
    check_rule([&](Decisions out) { apply_fixed_rule(rule, outputs.cube(n_classes), {}, out); },
               expected, sizeof(Real) == 4 ? 1e-5 : 1e-11, "A fixed rule");
  }
}

EOC_TEST(fixed_rules_match_their_definitions) {
  for (const auto& [n_members, n_classes] : {std::pair{1, 2}, {21, 2}, {6, 3}, {33, 19}}) {
    check_fixed_rules<float>(n_members, n_classes);
    check_fixed_rules<double>(n_members, n_classes);
  }
}

}  // namespace
}  // namespace eoc::testing
