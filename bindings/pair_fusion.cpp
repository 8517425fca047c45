#include "eoc/fusion/pair_fusion.hpp"

#include "eoc/fusion/pairwise.hpp"
#include "fusion.hpp"

namespace eoc::bindings {
namespace {

using namespace fusion;

template <class Tuples>
py::class_<Tuples> define_tuples(py::module_& module, const char* name) {
  return py::class_<Tuples>(module, name)
      .def(py::init([](const Codes& votes, const TrainingTruth& truth, int order) {
             const auto training = as_training(votes, truth);
             return without_gil([&] { return Tuples(training, order); });
           }),
           "votes"_a, "truth"_a, "order"_a);
}

void register_rules_on_pairs(py::module_& module) {
  static constexpr auto output = [](bool on_votes) {
    return on_votes ? TupleOutput::vote : TupleOutput::probabilities;
  };
  module.def(
      "cross_fit_tuples",
      [](const std::vector<std::tuple<Codes, TrainingTruth>>& folds, int order, bool on_votes) {
        std::vector<TrainingVotes> views;
        for (const auto& fold : folds) views.push_back(std::apply(as_training, fold));
        auto found = without_gil([&] { return cross_fit_tuples(views, order, output(on_votes)); });
        return std::tuple(to_array(std::move(found.sums.positions)),
                          to_array(std::move(found.sums.weights)), found.squares);
      },
      "folds"_a, "order"_a, "on_votes"_a);
  module.def(
      "fold_rule",
      [](const Codes& votes, const TrainingTruth& truth, int order, bool on_votes,
         const Array<double>& coefficients, const Array<double>& intercepts) {
        const auto training = as_training(votes, truth);
        const auto matrix = as_matrix(coefficients);
        const auto bias = as_span(intercepts);
        return without_gil(
            [&] { return fold_rule(training, order, output(on_votes), matrix, bias); });
      },
      "votes"_a, "truth"_a, "order"_a, "on_votes"_a, "coefficients"_a, "intercepts"_a);
  module.def(
      "fold_product",
      [](const Codes& votes, const TrainingTruth& truth, int order) {
        const auto training = as_training(votes, truth);
        return without_gil([&] { return fold_product(training, order); });
      },
      "votes"_a, "truth"_a, "order"_a);
}

void register_tuples(py::module_& module) {
  module.def(
      "require_tuples",
      [](Index members, int order) {
        TupleLayout(members, 1, static_cast<int>(std::min<Index>(order, members)));
      },
      "n_members"_a, "order"_a);
  define_tuples<TupleVotes>(module, "TupleVotes")
      .def(
          "transform",
          [](const TupleVotes& self, const Codes& votes) {
            const auto view = as_matrix(votes);
            auto result = new_array<ClassCode>(view.rows, self.layout().tuples);
            const auto out = as_mutable_matrix(result);
            without_gil([&] { self.transform(view, out); });
            return result;
          },
          "votes"_a);
  define_tuples<TupleProbabilities>(module, "TupleProbabilities")
      .def(
          "apply_extreme",
          [](const TupleProbabilities& self, FixedRule rule, const Codes& votes, bool proba) {
            const auto view = as_matrix(votes);
            return decide(view.rows, self.layout().classes, proba,
                          [&](Decisions out) { self.apply_extreme(rule, view, out); });
          },
          "rule"_a, "votes"_a, "proba"_a)
      .def(
          "transform",
          [](const TupleProbabilities& self, const Codes& votes) {
            const auto view = as_matrix(votes);
            const TupleLayout& shape = self.layout();
            auto result = new_array<double>(view.rows, shape.tuples, shape.classes);
            const CubeView<double> out{result.mutable_data(), view.rows, shape.tuples,
                                       shape.classes};
            without_gil([&] { self.transform(view, out); });
            return result;
          },
          "votes"_a);
}

}  // namespace

void register_pair_fusion(py::module_& module) {
  register_tuples(module);
  register_rules_on_pairs(module);
}

}  // namespace eoc::bindings
