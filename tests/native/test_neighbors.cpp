#include <numeric>

#include "harness.hpp"
#include "reference/definitions.hpp"

namespace eoc::testing {
namespace {

using namespace reference;

using Distortion = double (*)(double value, Index row, Index feature);

constexpr std::pair<const char*, Distortion> kDistortions[] = {
    {"plain", [](double x, Index, Index) { return x; }},
    {"integers", [](double x, Index, Index) { return std::round(x); }},
    {"offset", [](double x, Index, Index) { return x + 1e4; }},
    {"one huge feature", [](double x, Index, Index j) { return j == 1 ? x * 1e6 : x; }},
    {"outlier", [](double x, Index r, Index) { return r == 3 ? 1e30 : x; }},
    {"heavy tails", [](double x, Index, Index) { return std::pow(x, 7); }},
};

Labelled<double> distorted(Labelled<double> points, Distortion distort) {
  for (Index r = 0; r < points.table.rows; ++r) {
    for (Index j = 0; j < points.table.cols; ++j) {
      points.table(r, j) = static_cast<float>(distort(points.table(r, j), r, j));
    }
  }
  return points;
}

// The pool answers all its rows, so that it plans for a large call, and the first are compared.
template <class Real>
void check_pool(const Labelled<double>& points, const std::vector<NeighborMember>& members,
                bool leave_out, const char* what) {
  constexpr Index compared = 40;
  const Index n_rows = points.table.rows, n_members = std::ssize(members);
  const auto rows = points.table.as<Real>();
  const NeighborPool pool(rows.features(), points.y, {}, points.n_classes, members);
  std::vector<std::int32_t> groups(leave_out ? n_rows : 0);
  std::iota(groups.begin(), groups.end(), 0);

  Table<ClassCode> votes(n_rows, n_members);
  Table<double> probabilities(n_rows, n_members * points.n_classes);
  pool.vote(rows.features(), {groups, groups}, votes.view());
  pool.probabilities(rows.features(), {groups, groups}, probabilities.cube(points.n_classes));
  const auto expected = neighbors(points, points.table.first_rows(compared), members, leave_out);
  expect_close(probabilities.first_rows(compared).values, expected.values, 1e-12, what);
  expect_equal(votes.first_rows(compared).values, winners(expected, points.n_classes), what);
}

EOC_TEST(neighbors_are_those_of_brute_force) {
  std::vector<NeighborMember> members;
  for (const Index size : {2, 7, 33}) {
    const auto subspaces = random_subsets(3, size, 40, size);
    members.push_back({subspaces[0], 1});
    members.push_back({subspaces[1], 5, true});
    members.push_back({subspaces[2], 33});
  }
  for (const auto& [name, distort] : kDistortions) {
    const auto points = distorted(random_points(530, 40, 4, 1), distort);
    check_pool<float>(points, members, true, name);
    check_pool<double>(points, members, false, name);
  }
}

EOC_TEST(many_rows_in_few_features_are_exact) {
  const auto points = distorted(random_points(6000, 3, 5, 2), kDistortions[0].second);
  check_pool<double>(points, {{{0, 2}, 1}, {{0, 1, 2}, 9, true}}, true, "A narrow member");
}

}  // namespace
}  // namespace eoc::testing
