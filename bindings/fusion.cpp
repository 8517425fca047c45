#include "arrays.hpp"
#include "eoc/fusion/behavior.hpp"
#include "eoc/fusion/confusions.hpp"
#include "eoc/fusion/fixed_rules.hpp"
#include "eoc/fusion/majority.hpp"
#include "eoc/fusion/pairwise.hpp"
#include "eoc/fusion/templates.hpp"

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

// Class codes are votes for `classes` classes; floats are plain features.
Features as_linear_features(const py::array& array, Index classes) {
  require_dimensions(array, 2);
  require((array.flags() & py::array::c_style) && (array.flags() & kAligned),
          "Features must be contiguous and aligned.");
  const auto matrix = [&]<class T>(T) {
    return MatrixView<const T>{static_cast<const T*>(array.data()), array.shape(0), array.shape(1)};
  };
  if (holds<ClassCode>(array)) return OneHotVotes{matrix(ClassCode{}), classes};
  if (holds<float>(array)) return matrix(float{});
  require(holds<double>(array), "Features must be float32, float64 or class codes.");
  return matrix(double{});
}

// Defines name(positions, weights, n_members, n_classes) as finish(make(confusions)).
template <class Make, class Finish = std::identity>
void define_on_confusions(py::module_& module, const char* name, Make make, Finish finish = {}) {
  module.def(
      name,
      [=](const Array<std::int64_t>& positions, const Array<double>& weights, Index members,
          Index classes) {
        const Confusions counts{members, classes, to_vector(positions), to_vector(weights)};
        auto made = without_gil([&] { return make(counts); });
        return finish(std::move(made));
      },
      "positions"_a, "weights"_a, "n_members"_a, "n_classes"_a);
}

// Holds the arrays that the space reads in place.
struct HeldBehaviorSpace {
  py::tuple arrays;
  BehaviorSpace space;
};

template <class Groups>
py::class_<Groups> define_groups(py::module_& module, const char* name) {
  return py::class_<Groups>(module, name)
      .def(py::init([](const Codes& votes, const Codes& target, const Weights& weights,
                       Index classes, int order) {
             const auto training = as_training(votes, target, weights, classes);
             return without_gil([&] { return Groups(training, order); });
           }),
           "votes"_a, "target"_a, "weights"_a, "n_classes"_a, "order"_a)
      .def_property_readonly("n_groups", [](const Groups& self) { return self.grouping().groups; });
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
  define_on_confusions(module, "naive_bayes", naive_bayes);
  define_on_confusions(module, "vote_templates",
                       [](const Confusions& counts) { return decision_templates(counts); });
  define_on_confusions(module, "vote_reliability", vote_reliability,
                       [](std::vector<double> shares) { return to_array(std::move(shares)); });
}

void register_groups(py::module_& module) {
  define_groups<GroupVotes>(module, "GroupVotes")
      .def(
          "transform",
          [](const GroupVotes& self, const Codes& votes) {
            const auto view = as_matrix(votes);
            auto result = new_array<ClassCode>(view.rows, self.grouping().groups);
            const auto out = as_mutable_matrix(result);
            without_gil([&] { self.transform(view, out); });
            return result;
          },
          "votes"_a);
  define_groups<GroupProbabilities>(module, "GroupProbabilities")
      .def(
          "transform",
          [](const GroupProbabilities& self, const Codes& votes) {
            const auto view = as_matrix(votes);
            const Grouping& shape = self.grouping();
            auto result = new_array<double>(view.rows, shape.groups, shape.classes);
            const CubeView<double> out{result.mutable_data(), view.rows, shape.groups,
                                       shape.classes};
            without_gil([&] { self.transform(view, out); });
            return result;
          },
          "votes"_a);
}

void register_behaviors(py::module_& module) {
  module.def(
      "count_behaviors",
      [](const Codes& votes, const Codes& target, const Weights& weights, Index classes) {
        const auto training = as_training(votes, target, weights, classes);
        auto counts = without_gil([&] { return count_behaviors(training); });
        return std::tuple(to_array(std::move(counts.first_rows)),
                          to_array(std::move(counts.starts)), to_array(std::move(counts.labels)),
                          to_array(std::move(counts.weights)));
      },
      "votes"_a, "target"_a, "weights"_a, "n_classes"_a);
  py::class_<HeldBehaviorSpace>(module, "BehaviorSpace")
      .def(py::init([](const Codes& combinations, const Array<std::int64_t>& starts,
                       const Codes& labels, const Array<double>& weights, Index classes,
                       const Weights& reliability) {
             const BehaviorView cells{as_matrix(combinations), as_span(starts), as_span(labels),
                                      as_span(weights), classes};
             const auto shares =
                 reliability ? std::optional(as_matrix(*reliability)) : std::nullopt;
             return HeldBehaviorSpace{
                 py::make_tuple(combinations, starts, labels, weights, reliability),
                 without_gil([&] {
                   return shares ? BehaviorSpace(cells, *shares) : BehaviorSpace(cells);
                 })};
           }),
           "combinations"_a, "starts"_a, "labels"_a, "weights"_a, "n_classes"_a, "reliability"_a)
      .def(
          "predict",
          [](const HeldBehaviorSpace& held, const Codes& votes, bool proba) {
            const auto view = as_matrix(votes);
            return decide(view.rows, held.space.n_classes(), proba,
                          [&](Decisions out) { held.space.predict(view, out); });
          },
          "votes"_a, "proba"_a);
}

void register_linear_models(py::module_& module) {
  py::class_<LinearModel>(module, "LinearModel")
      .def(py::init([](const Array<double>& coefficients, const Array<double>& intercepts) {
             return LinearModel(as_matrix(coefficients), as_span(intercepts));
           }),
           "coefficients"_a, "intercepts"_a)
      .def(
          "predict",
          [](const LinearModel& model, const py::array& features, bool proba) {
            const auto view = as_linear_features(features, model.n_classes());
            return decide(features.shape(0), model.n_classes(), proba,
                          [&](Decisions out) { model.predict(view, out); });
          },
          "features"_a, "proba"_a);
  module.def(
      "fit_logistic",
      [](const py::array& features, const Codes& target, const Weights& weights, Index classes,
         double C, Index period) {
        const LogisticProblem problem{as_linear_features(features, classes),
                                      as_span(target),
                                      as_span(weights),
                                      classes,
                                      C,
                                      period};
        auto fit = without_gil([&] { return fit_logistic(problem); });
        const Index n_features = std::ssize(fit.coefficients) / classes;
        return std::tuple(to_array(std::move(fit.coefficients), {n_features, classes}),
                          to_array(std::move(fit.intercepts)), fit.iterations, fit.converged);
      },
      "features"_a, "target"_a, "weights"_a, "n_classes"_a, "C"_a, "period"_a);
  module.def(
      "add_template_sums",
      [](const py::array& probabilities, const Codes& target, const Weights& weights,
         Array<double> outputs, Array<double> totals) {
        const auto rows = as_mutable_matrix(totals);
        require(rows.rows == 2, "Expected a row of weights and a row of squares.");
        const TemplateSums sums{as_mutable_matrix(outputs), std::span(rows.row(0), rows.cols),
                                std::span(rows.row(1), rows.cols)};
        const auto view = as_probabilities(probabilities);
        const auto labels = as_span(target);
        const auto shares = as_span(weights);
        without_gil([&] { sums.add(view, labels, shares); });
      },
      "probabilities"_a, "target"_a, "weights"_a, "outputs"_a.noconvert(), "totals"_a.noconvert());
  module.def(
      "probability_templates",
      [](const Array<double>& templates, const Array<double>& class_weights, double mean_square) {
        return decision_templates(as_matrix(templates), as_span(class_weights), mean_square);
      },
      "templates"_a, "class_weights"_a, "mean_square"_a);
}

}  // namespace

void register_fusion(py::module_& module) {
  register_untrained_rules(module);
  register_vote_tables(module);
  register_groups(module);
  register_behaviors(module);
  register_linear_models(module);
}

}  // namespace eoc::bindings
