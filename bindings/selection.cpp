#include <pybind11/functional.h>

#include "eoc/selection/custom.hpp"
#include "eoc/selection/exhaustive.hpp"
#include "eoc/selection/genetic.hpp"
#include "eoc/selection/greedy.hpp"
#include "eoc/selection/objectives.hpp"
#include "eoc/selection/row_hashes.hpp"
#include "labelled.hpp"

namespace eoc::bindings {
namespace {

struct BoundObjective {
  // What the objective reads.
  py::object outputs;
  std::optional<TruthArrays> truth;
  std::unique_ptr<Objective> objective;
  // Whether it calls Python for every ensemble.
  bool runs_python = false;
};

// Calls use(view, truth) without the GIL, with a view of the votes or of the probabilities.
template <class Use>
auto with_outputs(const py::array& outputs, const TruthArrays& arrays, Use use) {
  const Truth truth = as_truth(arrays);
  const auto call = [&](auto view) { return without_gil([&] { return use(view, truth); }); };
  return outputs.ndim() == 3 ? call(as_probabilities(outputs))
                             : call(as_matrix(Array<ClassCode>(outputs)));
}

BoundObjective bind_named(std::string_view name, py::array outputs, const TruthArrays& arrays) {
  if (outputs.ndim() != 3) outputs = Array<ClassCode>(outputs);
  return {outputs, arrays, with_outputs(outputs, arrays, [&](auto view, const Truth& truth) {
            return make_objective(name, view, truth);
          })};
}

// These two objectives hold their Python function by reference count, and are made and destroyed
// with the GIL held.
BoundObjective bind_function(const py::function& function, Index n_members, bool maximized,
                             bool weighted, Index min_size) {
  const auto score = [function](std::span<const double> weights) {
    const py::gil_scoped_acquire acquired;
    return double(py::float_(function(Array<double>(std::ssize(weights), weights.data()))));
  };
  return {{}, {}, make_custom_objective({n_members, min_size, maximized, weighted}, score), true};
}

BoundObjective bind_confusion(const py::function& function, const py::array& probabilities,
                              const TruthArrays& arrays, bool maximized) {
  const auto score = [function](CubeView<const double> matrices, std::span<double> values) {
    const py::gil_scoped_acquire acquired;
    const std::vector<py::ssize_t> shape{matrices.samples, matrices.members, matrices.classes};
    const Array<double> returned(function(Array<double>(shape, matrices.data)));
    require(as_span(returned).size() == values.size(), "Expected a value for each matrix.");
    std::ranges::copy(as_span(returned), values.begin());
  };
  return {probabilities, arrays,
          make_confusion_objective(as_probabilities(probabilities), as_truth(arrays), maximized,
                                   score)};
}

BoundObjective bind_log_loss(const py::array& probabilities, const TruthArrays& arrays,
                             double floor) {
  const ProbabilityView view = as_probabilities(probabilities);
  const Truth truth = as_truth(arrays);
  return {{}, {}, without_gil([&] { return make_clipped_log_loss(view, truth, floor); })};
}

BoundObjective bind_pairs(const Array<double>& pair_values, const Array<ClassCode>& votes,
                          const TruthArrays& arrays, bool compound, bool maximized) {
  const MatrixView<const double> values = as_matrix(pair_values);
  const VoteView view = as_matrix(votes);
  const Truth truth = as_truth(arrays);
  return {{}, {}, without_gil([&] {
            return compound ? make_pair_compound(view, truth, values)
                            : make_pair_mean(view, truth, values, maximized);
          })};
}

double value_of(BoundObjective& bound, const Array<double>& member_weights) {
  const auto weights = as_span(member_weights);
  return without_gil([&] { return bound.objective->evaluate(weights); });
}

// The smallest and largest number of members, their costs and the highest total cost.
using BudgetValues = std::tuple<Index, Index, std::optional<Array<double>>, double>;
// The objective, the same on the validation samples, the budget and the progress callback.
using ProblemValues = std::tuple<BoundObjective&, std::optional<BoundObjective*>, BudgetValues,
                                 std::optional<std::function<void(Index, Index)>>>;

// Only the columns that the search has filled.
py::dict history_table(const History& history) {
  py::dict table;
  const auto add = [&](const char* name, const auto& steps) {
    if (!steps.empty()) table[name] = to_array(steps);
  };
  add("objective", history.objective);
  add("validation", history.validation);
  add("n_members", history.n_members);
  add("member", history.members);
  add("bag", history.bags);
  return table;
}

py::object front_table(const Front& front, Index n_members) {
  if (front.values.empty()) return py::none();
  const SubsetBatch subsets{front.subsets.data(), std::ssize(front.values),
                            subset_words(n_members)};
  auto support = new_array<bool>(subsets.rows, n_members);
  bool* next = support.mutable_data();
  std::vector<Index> sizes;
  for (Index row = 0; row < subsets.rows; ++row) {
    sizes.push_back(size_of(subset_at(subsets, row)));
    for (Index m = 0; m < n_members; ++m) *next++ = contains(subset_at(subsets, row), m);
  }
  return py::dict("objective"_a = to_array(front.values), "cost"_a = to_array(front.costs),
                  "n_members"_a = to_array(sizes), "support"_a = support);
}

template <class Search>
py::tuple run(const ProblemValues& values, Search search) {
  const auto& [objective, validation, budget, progress] = values;
  const auto& [min_members, max_members, costs, max_cost] = budget;
  const Problem problem{*objective.objective,
                        validation ? (*validation)->objective.get() : nullptr,
                        {min_members, max_members, as_span(costs), max_cost},
                        progress.value_or(nullptr)};
  const auto [weights, value, history, front] = without_gil([&] { return search(problem); });
  return py::make_tuple(to_array(weights), value, history_table(history),
                        front_table(front, problem.n_members()));
}

}  // namespace

void register_selection(py::module_& module) {
  module.attr("VOTE_OBJECTIVES") = py::tuple(py::cast(vote_objective_names()));
  module.attr("PROBABILITY_OBJECTIVES") = py::tuple(py::cast(probability_objective_names()));
  py::class_<BoundObjective>(module, "Objective")
      .def(py::init(&bind_named), "name"_a, "outputs"_a, "truth"_a)
      .def_static("from_function", &bind_function, "function"_a, "n_members"_a, "maximized"_a,
                  "weighted"_a, "min_size"_a)
      .def_static("from_confusion", &bind_confusion, "function"_a, "probabilities"_a, "truth"_a,
                  "maximized"_a)
      .def_static("from_pairs", &bind_pairs, "pair_values"_a, "votes"_a, "truth"_a, "compound"_a,
                  "maximized"_a)
      .def_static("log_loss", &bind_log_loss, "probabilities"_a, "truth"_a, "floor"_a)
      .def_property_readonly(
          "maximized",
          [](const BoundObjective& bound) { return bound.objective->traits().maximized; })
      .def_readonly("runs_python", &BoundObjective::runs_python)
      .def("value", &value_of, "member_weights"_a);
  module.def(
      "hash_samples",
      [](const py::array& outputs, const TruthArrays& arrays) {
        return to_array(with_outputs(outputs, arrays, [](auto view, const Truth& truth) {
          return hash_samples(view, truth);
        }));
      },
      "outputs"_a, "truth"_a);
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
