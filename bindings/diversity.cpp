#include "eoc/diversity/ensemble.hpp"
#include "labelled.hpp"

namespace eoc::bindings {
namespace {

template <class Function, class... Extra>
auto call(Function function, const Array<ClassCode>& votes, const TruthArrays& arrays,
          Extra... extra) {
  const VoteView view = as_matrix(votes);
  const Truth truth = as_truth(arrays);
  return without_gil([&] { return function(view, truth, extra...); });
}

using Votes = const Array<ClassCode>&;

Array<double> new_pair_matrix(Votes votes) {
  const Index size = as_matrix(votes).cols;
  require_memory(8.0 * double(size) * double(size), "The matrix of all pairs of members");
  return new_array<double>(size, size);
}

}  // namespace

void register_diversity(py::module_& module) {
  module.attr("MEASURES") = py::tuple(py::cast(kMeasureNames));
  module.def(
      "pairwise_diversity",
      [](Votes votes, const TruthArrays& truth, std::string_view measure) {
        auto pairs = new_pair_matrix(votes);
        call(pairwise_diversity, votes, truth, measure_named(measure), as_mutable_matrix(pairs));
        return pairs;
      },
      "votes"_a, "truth"_a, "measure"_a);
  module.def(
      "pairwise_kappa",
      [](Votes votes, const TruthArrays& truth) {
        auto pairs = new_pair_matrix(votes);
        call(pairwise_kappa, votes, truth, as_mutable_matrix(pairs));
        return pairs;
      },
      "votes"_a, "truth"_a);
  module.def(
      "mean_kappa",
      [](Votes votes, const TruthArrays& truth) { return call(mean_kappa, votes, truth); },
      "votes"_a, "truth"_a);
  module.def(
      "ensemble_diversity",
      [](Votes votes, const TruthArrays& truth, std::string_view measure) {
        return call(ensemble_diversity, votes, truth, measure_named(measure));
      },
      "votes"_a, "truth"_a, "measure"_a);
  module.def(
      "compound_diversity",
      [](Votes votes, const TruthArrays& truth, std::string_view measure) {
        return call(compound_diversity, votes, truth, measure_named(measure));
      },
      "votes"_a, "truth"_a, "measure"_a);
  module.def(
      "oracle_accuracy",
      [](Votes votes, const TruthArrays& truth) { return call(oracle_accuracy, votes, truth); },
      "votes"_a, "truth"_a);
  module.def(
      "member_accuracies",
      [](Votes votes, const TruthArrays& truth) {
        return to_array(call(member_accuracies, votes, truth));
      },
      "votes"_a, "truth"_a);
  module.def(
      "summarize_diversity",
      [](Votes votes, const TruthArrays& truth) {
        const DiversitySummary summary = call(summarize_diversity, votes, truth);
        return std::tuple(summary.measures, summary.oracle, summary.accuracies, summary.originals);
      },
      "votes"_a, "truth"_a);
}

}  // namespace eoc::bindings
