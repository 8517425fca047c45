#include <pybind11/functional.h>

#include "eoc/selection/custom.hpp"
#include "eoc/selection/exhaustive.hpp"
#include "eoc/selection/genetic.hpp"
#include "eoc/selection/greedy.hpp"
#include "eoc/selection/objectives.hpp"
#include "labelled.hpp"

namespace eoc::bindings {
namespace {

struct BoundObjective {
  // What the objective reads.
  py::object outputs;
  std::optional<TruthArrays> truth;
  std::unique_ptr<Objective> objective;
};

BoundObjective bind_named(std::string_view name, const py::array& outputs,
                          const TruthArrays& arrays) {
  const Truth truth = as_truth(arrays);
  const auto make = [&](auto view) {
    return without_gil([&] { return make_objective(name, view, truth); });
  };
  if (outputs.ndim() == 3) return {outputs, arrays, make(as_probabilities(outputs))};
  const Array<ClassCode> votes(outputs);
  return {votes, arrays, make(as_matrix(votes))};
}

BoundObjective bind_custom(Index n_members, bool maximized,
                           const std::function<double(std::vector<double>)>& scorer) {
  const auto score = [=](std::span<const double> weights) {
    return scorer({weights.begin(), weights.end()});
  };
  return {{}, {}, make_custom_objective(n_members, maximized, score)};
}

double value_of(BoundObjective& bound, const Array<double>& member_weights) {
  const auto weights = as_span(member_weights);
  return without_gil([&] { return bound.objective->evaluate(weights); });
}

// The least and most members, their costs and the highest total cost.
using BudgetValues = std::tuple<Index, Index, std::optional<Array<double>>, double>;
// The objective, the same on the validation samples, the budget and the progress callback.
using ProblemValues = std::tuple<BoundObjective&, std::optional<BoundObjective*>, BudgetValues,
                                 std::optional<std::function<void(Index, Index)>>>;

template <class Search>
py::dict run(const ProblemValues& values, Search search) {
  const auto& [objective, validation, budget, progress] = values;
  const auto& [min_members, max_members, costs, max_cost] = budget;
  const Problem problem{*objective.objective,
                        validation ? (*validation)->objective.get() : nullptr,
                        {min_members, max_members, as_span(costs), max_cost},
                        progress.value_or(nullptr)};
  const auto [weights, value, history, front] = without_gil([&] { return search(problem); });
  return py::dict("weights"_a = to_array(weights), "value"_a = value,
                  "history"_a = py::dict("objective"_a = to_array(history.objective),
                                         "validation"_a = to_array(history.validation),
                                         "n_members"_a = to_array(history.n_members),
                                         "member"_a = to_array(history.members),
                                         "bag"_a = to_array(history.bags)),
                  "front"_a = py::make_tuple(to_array(front.subsets), to_array(front.values),
                                             to_array(front.costs)));
}

}  // namespace

void register_selection(py::module_& module) {
  module.attr("VOTE_OBJECTIVES") = py::tuple(py::cast(vote_objective_names()));
  module.attr("PROBABILITY_OBJECTIVES") = py::tuple(py::cast(probability_objective_names()));
  py::class_<BoundObjective>(module, "Objective")
      .def(py::init(&bind_named), "name"_a, "outputs"_a, "truth"_a)
      .def_static("custom", &bind_custom, "n_members"_a, "maximized"_a, "scorer"_a)
      .def("value", &value_of, "member_weights"_a);
  module.def(
      "genetic_search",
      [](const ProblemValues& values, bool pareto, Index population_size, Index n_generations,
         double crossover, std::optional<double> mutation, std::uint64_t seed) {
        const GeneticOptions options{population_size, n_generations, crossover, mutation, seed};
        return run(values, [&](const Problem& problem) {
          return (pareto ? pareto_search : genetic_search)(problem, options);
        });
      },
      "problem"_a, "pareto"_a, "population_size"_a, "n_generations"_a, "crossover_probability"_a,
      "mutation_probability"_a, "seed"_a);
  module.def(
      "greedy_search",
      [](const ProblemValues& values, Index n_rounds, bool replace, bool rank, Index n_bags,
         double bag_fraction, std::uint64_t seed) {
        return run(values, [&](const Problem& problem) {
          return greedy_search(problem, {n_rounds, replace, rank, n_bags, bag_fraction, seed});
        });
      },
      "problem"_a, "n_rounds"_a, "replace"_a, "rank"_a, "n_bags"_a, "bag_fraction"_a, "seed"_a);
  module.def(
      "exhaustive_search",
      [](const ProblemValues& values) { return run(values, exhaustive_search); }, "problem"_a);
}

}  // namespace eoc::bindings
