#include "fusion.hpp"

#include "eoc/fusion/behavior.hpp"
#include "eoc/fusion/confusions.hpp"
#include "eoc/fusion/fixed_rules.hpp"
#include "eoc/fusion/linear.hpp"
#include "eoc/fusion/majority.hpp"
#include "eoc/fusion/pairwise.hpp"
#include "eoc/fusion/templates.hpp"

namespace eoc::bindings {
namespace {

using namespace fusion;

// Class codes are votes for `classes` classes. Floats are plain features, on one or two axes.
Features as_linear_features(const py::array& array, Index classes) {
  if (array.ndim() != 3) require_dimensions(array, 2);
  const Index width = array.shape(1) * (array.ndim() == 3 ? array.shape(2) : 1);
  require((array.flags() & py::array::c_style) && (array.flags() & kAligned),
          "Features must be contiguous and aligned.");
  const auto matrix = [&]<class T>(T) {
    return MatrixView<const T>{static_cast<const T*>(array.data()), array.shape(0), width};
  };
  if (holds<ClassCode>(array)) return OneHotVotes{matrix(ClassCode{}), classes};
  if (holds<float>(array)) return matrix(float{});
  require(holds<double>(array), "Features must be float32, float64 or class codes.");
  return matrix(double{});
}

// Holds the arrays that the space reads in place.
struct HeldBehaviorSpace {
  py::tuple arrays;
  BehaviorSpace space;
};

// `answers` holds class codes or probabilities, and is changed in place.
py::array overrule(const HeldBehaviorSpace& held, const Codes& votes, py::array answers) {
  const bool proba = answers.ndim() == 2;
  require((proba ? holds<double>(answers) : answers.ndim() == 1 && holds<ClassCode>(answers)) &&
              (answers.flags() & py::array::c_style) && (answers.flags() & kAligned),
          "Answers must be contiguous class codes or float64 probabilities.");
  void* data = answers.mutable_data();
  const Decisions out{answers.shape(0), proba ? answers.shape(1) : held.space.n_classes(),
                      proba ? nullptr : static_cast<ClassCode*>(data),
                      proba ? static_cast<double*>(data) : nullptr};
  const auto view = as_matrix(votes);
  without_gil([&] { held.space.overrule(view, out); });
  return answers;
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
        const auto factors = as_span(weights);
        return decide(view.rows, classes, proba,
                      [&](Decisions out) { majority_vote(view, factors, out); });
      },
      "votes"_a, "member_weights"_a, "n_classes"_a, "proba"_a);
  module.def(
      "most_reliable_vote",
      [](const Codes& votes, const Array<double>& reliability, bool proba) {
        const auto view = as_matrix(votes);
        const auto table = as_matrix(reliability);
        return decide(view.rows, table.cols, proba,
                      [&](Decisions out) { most_reliable_vote(view, table, out); });
      },
      "votes"_a, "reliability"_a, "proba"_a);
  module.def(
      "apply_fixed_rule",
      [](FixedRule rule, const py::array& probabilities, const Weights& weights, bool proba) {
        const auto view = as_probabilities(probabilities);
        const auto factors = as_span(weights);
        return decide(probabilities.shape(0), probabilities.shape(2), proba,
                      [&](Decisions out) { apply_fixed_rule(rule, view, factors, out); });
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
            return decide(view.rows, table.layout().classes, proba,
                          [&](Decisions out) { table.predict(view, out); });
          },
          "votes"_a, "proba"_a);
  module.def(
      "pairwise_confusion",
      [](const Codes& votes, const TrainingTruth& truth, int order, PairRule rule) {
        const auto training = as_training(votes, truth);
        return without_gil([&] { return pairwise_confusion(training, rule, order); });
      },
      "votes"_a, "truth"_a, "order"_a, "rule"_a);
  module.def(
      "count_confusions",
      [](const Codes& votes, const TrainingTruth& truth) {
        const auto training = as_training(votes, truth);
        auto counts = without_gil([&] { return count_confusions(training); });
        return std::pair(to_array(std::move(counts.positions)),
                         to_array(std::move(counts.weights)));
      },
      "votes"_a, "truth"_a);
  module.def(
      "vote_scores",
      [](Index members, const Array<std::int64_t>& positions, const Array<double>& values,
         const Array<double>& intercepts) {
        const auto places = as_span(positions);
        const auto added = as_span(values), bias = as_span(intercepts);
        return without_gil([&] { return vote_scores(members, places, added, bias); });
      },
      "n_members"_a, "positions"_a, "values"_a, "intercepts"_a);
}

void register_behaviors(py::module_& module) {
  module.def(
      "count_behaviors",
      [](const Codes& votes, const TrainingTruth& truth) {
        const auto training = as_training(votes, truth);
        auto counts = without_gil([&] { return count_behaviors(training); });
        return std::tuple(to_array(std::move(counts.first_rows)),
                          to_array(std::move(counts.starts)), to_array(std::move(counts.labels)),
                          to_array(std::move(counts.weights)));
      },
      "votes"_a, "truth"_a);
  py::class_<HeldBehaviorSpace>(module, "BehaviorSpace")
      .def(py::init([](const Codes& combinations, const Array<std::int64_t>& starts,
                       const Codes& labels, const Array<double>& weights, Index classes,
                       bool cautious) {
             const BehaviorView cells{as_matrix(combinations), as_span(starts), as_span(labels),
                                      as_span(weights), classes};
             return HeldBehaviorSpace{py::make_tuple(combinations, starts, labels, weights),
                                      without_gil([&] { return BehaviorSpace(cells, cautious); })};
           }),
           "combinations"_a, "starts"_a, "labels"_a, "weights"_a, "n_classes"_a, "cautious"_a)
      .def("overrule", &overrule, "votes"_a, "answers"_a);
}

void register_linear_models(py::module_& module) {
  py::class_<LinearModel>(module, "LinearModel")
      .def(py::init([](const py::array& coefficients, const Array<double>& intercepts) {
             return LinearModel(as_features(coefficients), as_span(intercepts));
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
      "sum_by_class",
      [](const py::array& probabilities, const Codes& target, const Weights& weights) {
        const auto view = as_probabilities(probabilities);
        const auto labels = as_span(target);
        const auto factors = as_span(weights);
        const Index members = probabilities.shape(1), classes = probabilities.shape(2);
        auto sums = new_array<double>(classes, members, classes);
        const MatrixView<double> out{sums.mutable_data(), classes, members * classes};
        return std::pair(sums,
                         without_gil([&] { return sum_by_class(view, labels, factors, out); }));
      },
      "probabilities"_a, "target"_a, "weights"_a);
}

}  // namespace

void register_fusion(py::module_& module) {
  register_untrained_rules(module);
  register_vote_tables(module);
  register_behaviors(module);
  register_linear_models(module);
  register_pair_fusion(module);
}

}  // namespace eoc::bindings
