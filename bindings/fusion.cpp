#include "arrays.hpp"
#include "eoc/fusion/confusions.hpp"
#include "eoc/fusion/fixed_rules.hpp"
#include "eoc/fusion/majority.hpp"
#include "eoc/fusion/pairwise.hpp"

namespace eoc::bindings {
namespace {

using namespace fusion;
using Codes = Array<ClassCode>;
using Weights = std::optional<Array<double>>;

// Runs rule(decisions) without the GIL; returns class codes, or probabilities if `proba`.
template <class Rule>
py::array decide(Index rows, Index classes, bool proba, Rule rule) {
  Decisions out{rows, classes};
  py::array result;
  if (proba) {
    result = new_array<double>(rows, classes);
    out.probabilities = static_cast<double*>(result.mutable_data());
  } else {
    result = new_array<ClassCode>(rows);
    out.labels = static_cast<ClassCode*>(result.mutable_data());
  }
  without_gil([&] { rule(out); });
  return result;
}

TrainingVotes as_training(const Codes& votes, const Codes& target, const Weights& weights,
                          Index classes) {
  return {as_matrix(votes), as_span(target), as_span(weights), classes};
}

template <class T>
std::vector<T> to_vector(const Array<T>& array) {
  const auto values = as_span(array);
  return {values.begin(), values.end()};
}

void register_untrained_rules(py::module_& module) {
  py::enum_<FixedRule>(module, "FixedRule")
      .value("sum", FixedRule::sum)
      .value("product", FixedRule::product)
      .value("minimum", FixedRule::minimum)
      .value("maximum", FixedRule::maximum)
      .value("median", FixedRule::median);
  module.def(
      "majority_vote",
      [](const Codes& votes, const Weights& weights, Index classes, bool proba) {
        const auto view = as_matrix(votes);
        const auto shares = as_span(weights);
        return decide(view.rows, classes, proba,
                      [&](Decisions out) { majority_vote(view, shares, out); });
      },
      "votes"_a, "member_weights"_a, "n_classes"_a, "proba"_a);
  module.def(
      "apply_fixed_rule",
      [](FixedRule rule, const py::array& probabilities, const Weights& weights, bool proba) {
        const auto view = as_probabilities(probabilities);
        const auto shares = as_span(weights);
        return decide(probabilities.shape(0), probabilities.shape(2), proba,
                      [&](Decisions out) { apply_fixed_rule(rule, view, shares, out); });
      },
      "rule"_a, "probabilities"_a, "member_weights"_a, "proba"_a);
}

void register_vote_tables(py::module_& module) {
  py::enum_<PairRule>(module, "PairRule")
      .value("majority", PairRule::majority)
      .value("sum", PairRule::sum);
  py::class_<VoteTable>(module, "VoteTable")
      .def(
          "predict",
          [](const VoteTable& table, const Codes& votes, bool proba) {
            const auto view = as_matrix(votes);
            return decide(view.rows, table.grouping().classes, proba,
                          [&](Decisions out) { table.predict(view, out); });
          },
          "votes"_a, "proba"_a);
  module.def(
      "pairwise_confusion",
      [](const Codes& votes, const Codes& target, const Weights& weights, Index classes,
         PairRule rule, int order) {
        const auto training = as_training(votes, target, weights, classes);
        return without_gil([&] { return pairwise_confusion(training, rule, order); });
      },
      "votes"_a, "target"_a, "weights"_a, "n_classes"_a, "rule"_a, "order"_a);
  module.def(
      "count_confusions",
      [](const Codes& votes, const Codes& target, const Weights& weights, Index classes) {
        const auto training = as_training(votes, target, weights, classes);
        auto counts = without_gil([&] { return count_confusions(training); });
        return std::pair(to_array(std::move(counts.positions)),
                         to_array(std::move(counts.weights)));
      },
      "votes"_a, "target"_a, "weights"_a, "n_classes"_a);
  module.def(
      "naive_bayes",
      [](const Array<std::int64_t>& positions, const Array<double>& weights, Index members,
         Index classes) {
        const Confusions counts{members, classes, to_vector(positions), to_vector(weights)};
        return without_gil([&] { return naive_bayes(counts); });
      },
      "positions"_a, "weights"_a, "n_members"_a, "n_classes"_a);
}

}  // namespace

void register_fusion(py::module_& module) {
  register_untrained_rules(module);
  register_vote_tables(module);
}

}  // namespace eoc::bindings
