#include "eoc/diversity/ensemble.hpp"
#include "eoc/selection/genetic.hpp"
#include "eoc/selection/greedy.hpp"
#include "eoc/selection/objectives.hpp"
#include "harness.hpp"
#include "reference/definitions.hpp"

namespace eoc::testing {
namespace {

using namespace reference;

template <class T>
Truth truth_of(const Labelled<T>& outputs) {
  return {outputs.y, outputs.n_classes, outputs.weights};
}

EOC_TEST(pair_counts_match_their_definitions) {
  for (const bool weighted : {false, true}) {
    auto votes = random_votes(1100, 21, 4, 0.7, 1);
    if (weighted) votes.weights = some_weights(1100);
    Table<double> found(21, 21);
    pairwise_diversity(votes.table.view(), truth_of(votes), Measure::q, found.view());
    for (Index i = 0; i < 21 * 21; ++i) {
      expect_close(found.values[i], q_statistic(votes, i / 21, i % 21), 1e-12, "Q of pair ", i);
    }
    const auto all = random_subsets(1, 21, 21, 0)[0];
    for (const char* name : {"disagreement", "double_fault", "entropy", "coincident_failure"}) {
      expect_close(ensemble_diversity(votes.table.view(), truth_of(votes), measure_named(name)),
                   vote_objective(name, votes, all), 1e-12, name);
    }
  }
}

// Pools above 255 members need wider counters.
EOC_TEST(searches_on_votes_report_the_value_of_their_choice) {
  for (const auto& [n_members, weighted] :
       {std::pair{19, false}, {19, true}, {170, false}, {600, false}}) {
    auto votes = random_votes(n_members < 100 ? 700 : 90, n_members, 5, 0.5, 1);
    if (weighted) votes.weights = some_weights(700);
    for (const std::string_view name :
         {"vote_error", "entropy", "coincident_failure", "q", "compound_disagreement"}) {
      if (n_members > 200 && (name == "q" || name.starts_with("compound"))) continue;
      const auto objective = make_objective(name, votes.table.view(), truth_of(votes));
      const Problem problem{*objective};
      for (const Selection& chosen :
           {genetic_search(problem, {.population_size = 70, .n_generations = 3}),
            greedy_search(problem, {.n_rounds = 6, .replace = false})}) {
        expect_close(chosen.value, vote_objective(name, votes, support(chosen.weights)), 1e-9,
                     name);
      }
    }
  }
}

EOC_TEST(pcm_error_scores_each_sample_on_the_counts_of_the_others) {
  constexpr Index n_rows = 70;
  auto votes = random_votes(n_rows, 7, 3, 0.6, 1);
  const auto objective = make_objective("pcm_error", votes.table.view(), truth_of(votes));
  const Selection chosen =
      genetic_search({*objective, nullptr, {.min_members = 3}}, {.n_generations = 2});
  const auto members = support(chosen.weights);
  Labelled<ClassCode> kept{{n_rows, std::ssize(members)}, votes.y, votes.n_classes};
  for (Index r = 0; r < n_rows; ++r) {
    for (Index m = 0; m < kept.table.cols; ++m) kept.table(r, m) = votes.table(r, members[m]);
  }
  double errors = 0;
  for (Index r = 0; r < n_rows; ++r) {
    kept.weights.assign(n_rows, 1);
    kept.weights[r] = 0;
    errors += winners(pairwise_confusion(kept, kept.table, true), 3)[r] != votes.y[r];
  }
  expect_close(chosen.value, errors / n_rows, 1e-12, "pcm_error");
}

template <class Real>
void check_probability_objectives(Index n_classes, bool weighted) {
  auto outputs = random_probabilities(301, 37, n_classes, 1);
  if (weighted) outputs.weights = some_weights(301);
  const auto rounded = outputs.table.as<Real>();
  for (const char* name : {"error", "log_loss", "brier"}) {
    const auto objective = make_objective(name, rounded.cube(n_classes), truth_of(outputs));
    const Problem problem{*objective};
    for (const Selection& chosen :
         {genetic_search(problem, {.population_size = 20, .n_generations = 2}),
          greedy_search(problem, {.n_rounds = 6})}) {
      expect_close(chosen.value, probability_objective(name, outputs, chosen.weights),
                   sizeof(Real) == 4 ? 1e-5 : 1e-10, name);
    }
  }
}

EOC_TEST(searches_on_probabilities_report_the_value_of_their_choice) {
  for (const bool weighted : {false, true}) {
    check_probability_objectives<float>(weighted ? 2 : 5, weighted);
    check_probability_objectives<double>(weighted ? 5 : 2, weighted);
  }
}

}  // namespace
}  // namespace eoc::testing
