// What the bindings of all fusion rules share.
#pragma once

#include "arrays.hpp"
#include "eoc/fusion/decisions.hpp"

namespace eoc::bindings {

using Codes = Array<ClassCode>;
using Weights = std::optional<Array<double>>;

// Runs rule(decisions) without the GIL; returns class codes, or probabilities if `proba`.
template <class Rule>
py::array decide(Index rows, Index classes, bool proba, Rule rule) {
  fusion::Decisions out{rows, classes};
  const auto run = [&]<class T>(Array<T> result, T*& target) -> py::array {
    target = result.mutable_data();
    without_gil([&] { rule(out); });
    return result;
  };
  return proba ? run(new_array<double>(rows, classes), out.probabilities)
               : run(new_array<ClassCode>(rows), out.labels);
}

// The labels' codes, the number of classes and the sample weights.
using TrainingTruth = std::tuple<Codes, Index, Weights>;

inline fusion::TrainingVotes as_training(const Codes& votes, const TrainingTruth& truth) {
  const auto& [target, classes, weights] = truth;
  return {as_matrix(votes), as_span(target), as_span(weights), classes};
}

void register_pair_fusion(py::module_& module);

}  // namespace eoc::bindings
