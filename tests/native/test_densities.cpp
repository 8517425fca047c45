#include "eoc/densities/parzen.hpp"
#include "eoc/densities/qdc.hpp"
#include "harness.hpp"
#include "reference/definitions.hpp"

namespace eoc::testing {
namespace {

using namespace reference;
using namespace densities;

TrainingSet training_set(const Labelled<double>& points) {
  return {points.table.features(), points.y, points.weights, points.n_classes};
}

// `settings` are the further arguments of the pool's predict.
template <class Pool, class... Settings>
void check_member(const Pool& pool, const Queries& queries, const Table<double>& expected,
                  double tolerance, const Settings&... settings) {
  Table<double> probabilities(expected.rows, expected.cols);
  Table<ClassCode> votes(expected.rows, 1);
  pool.predict(queries, settings..., Answers::probabilities(probabilities.cube(expected.cols)));
  pool.predict(queries, settings..., Answers::votes(votes.view()));
  expect_close(probabilities.values, expected.values, tolerance, "A probability");
  expect_equal(votes.values, winners(probabilities, expected.cols), "A vote");
}

EOC_TEST(qdc_matches_its_definition_at_full_and_low_rank) {
  for (const auto& [n_rows, size] : {std::pair{200, 1}, {200, 6}, {300, 37}, {40, 41}}) {
    auto points = random_points(n_rows, 45, 4, 1);
    points.weights = some_weights(n_rows);
    const auto queries = random_points(45, 45, 4, 2).table;
    const auto subspaces = random_subsets(1, size, 45, 3);
    const QdcPool pool(training_set(points), subspaces, 2);
    check_member(pool, {queries.features()}, qdc(points, queries, subspaces[0], 2), 1e-9);
  }
}

// The regularization is slight, since refitting changes the variances that it is relative to.
EOC_TEST(qdc_leaves_groups_out_as_refitting_would) {
  for (const Index group_size : {1, 5, 60}) {
    auto points = random_points(240, 5, 3, 1);
    std::vector<std::int32_t> groups(240);
    for (Index r = 0; r < 240; ++r) groups[r] = static_cast<std::int32_t>(r / group_size);
    const Subspace all{0, 1, 2, 3, 4};
    const QdcPool pool(training_set(points), {all}, 1e-6);
    const auto queries = points.table.first_rows(group_size);
    for (const auto group : groups) points.weights.push_back(group > 0);
    check_member(pool, {queries.features(), std::span(groups).first(group_size), groups},
                 qdc(points, queries, all, 1e-6), 1e-7);
  }
}

// Smaller bandwidths need more precise distances.
EOC_TEST(parzen_matches_its_definition_at_each_precision) {
  auto points = random_points(600, 12, 7, 1);
  points.weights = some_weights(600);
  const auto queries = random_points(39, 12, 7, 2).table;
  const auto subspaces = random_subsets(1, 11, 12, 3);
  const ParzenPool pool(training_set(points), subspaces);
  for (const double bandwidth : {0.01, 0.12, 0.4, 30.0}) {
    check_member(pool, {queries.features()}, parzen(points, queries, subspaces[0], bandwidth), 1e-4,
                 std::vector{bandwidth});
  }
}

}  // namespace
}  // namespace eoc::testing
