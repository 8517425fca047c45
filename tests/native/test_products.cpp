#include <cmath>

#include "eoc/feature_maps.hpp"
#include "eoc/fusion/linear.hpp"
#include "eoc/fusion/templates.hpp"
#include "harness.hpp"

namespace eoc::testing {
namespace {

using namespace reference;

template <class Real>
Table<double> product(const Table<Real>& left, const Table<double>& right) {
  Table<double> sums(left.rows, right.cols);
  for (Index i = 0; i < left.rows; ++i) {
    for (Index j = 0; j < right.cols; ++j) {
      for (Index k = 0; k < left.cols; ++k) sums(i, j) += left(i, k) * right(k, j);
    }
  }
  return sums;
}

EOC_TEST(projections_are_matrix_products) {
  const auto left = random_points(43, 21, 2, 1).table.as<float>();
  for (const Index n_columns : {1, 17, 70}) {
    const auto right = random_points(21, n_columns, 2, 2).table.as<float>();
    Table<float> found(43, n_columns);
    multiply(left.features(), right.view(), found.view());
    expect_close(found.values, product(left, right.as<double>()).values, 1e-4, "A product");
  }
}

template <class Real>
void check_linear_model(Index n_classes) {
  const auto features = random_points(43, 21, 2, 1).table.as<Real>();
  const auto coefficients = random_points(21, n_classes, 2, 2).table;
  Table<double> expected = product(features, coefficients), found(43, n_classes);
  for (double& score : expected.values) score = std::exp(score);
  normalize(expected, n_classes);
  fusion::LinearModel(coefficients.features(), std::vector<double>(n_classes))
      .predict(features.view(), {43, n_classes, nullptr, found.values.data()});
  expect_close(found.values, expected.values, 1e-11, "A linear model");
}

template <class Real>
void check_templates(Index n_classes) {
  const auto outputs = random_probabilities(43, 7, n_classes, 1);
  const auto rounded = outputs.table.as<Real>();
  Table<double> found(n_classes, rounded.cols);
  fusion::sum_by_class(rounded.cube(n_classes), outputs.y, {}, found.view());
  Table<double> is_of_class(n_classes, 43);
  for (Index r = 0; r < 43; ++r) is_of_class(outputs.y[r], r) = 1;
  expect_close(found.values, product(is_of_class, rounded.template as<double>()).values, 1e-11,
               "A sum");
}

EOC_TEST(linear_rules_are_matrix_products) {
  for (const Index n_classes : {2, 3, 10, 37}) {
    check_linear_model<float>(n_classes);
    check_linear_model<double>(n_classes);
    check_templates<float>(n_classes);
    check_templates<double>(n_classes);
  }
}

}  // namespace
}  // namespace eoc::testing
