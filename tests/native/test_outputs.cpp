#include <numeric>
#include <utility>

#include "eoc/encoding.hpp"
#include "harness.hpp"

namespace eoc::testing {
namespace {

using namespace reference;

template <class Label>
void check_encoding(Index n_classes, int step) {
  const auto codes = random_votes(301, 7, n_classes, 0.5, 1).table;
  std::vector<Label> names(n_classes);
  std::vector<ClassCode> numbers(n_classes);
  std::iota(numbers.begin(), numbers.end(), 0);
  for (Index c = 0; c < n_classes; ++c) names[c] = static_cast<Label>(c * step - 3);
  const auto* keys = reinterpret_cast<const std::byte*>(names.data());

  Table<Label> labels(codes.rows, codes.cols);
  for (Index i = 0; i < codes.rows * codes.cols; ++i) labels.values[i] = names[codes.values[i]];

  Table<ClassCode> found(codes.rows, codes.cols);
  const LabelKeys known{keys, numbers, std::is_integral_v<Label>};
  expect_equal(encode_labels(labels.features(), known, found.view()).size(), 0,
               "The unknown count");
  expect_equal(found.values, codes.values, "A code");
  labels.values[1000] = static_cast<Label>(-9);
  expect_equal(encode_labels(labels.features(), known, found.view()), std::vector{1000},
               "An unknown");
}

EOC_TEST(labels_get_their_codes) {
  for (const int step : {1, 3}) {
    for (const Index n_classes : {2, 40}) {
      check_encoding<std::int8_t>(n_classes, step);
      check_encoding<std::int16_t>(n_classes, step);
      check_encoding<std::int32_t>(n_classes, step);
      check_encoding<std::int64_t>(n_classes, step);
      check_encoding<double>(n_classes, step);
    }
  }
}

template <class Real>
void check_probabilities(Index n_classes) {
  const auto exact = random_probabilities(97, 5, n_classes, 1).table;
  auto outputs = exact.as<Real>();
  const CubeView<const Real> cube = std::as_const(outputs).cube(n_classes);
  Table<ClassCode> votes(97, 5);
  most_probable_classes(cube, votes.view());
  expect_equal(votes.values, winners(exact, n_classes), "The most probable class");
  expect_equal(find_improper_probabilities(cube, 0.01).value_or(-1), -1, "The improper row");
  for (const Real damage : {Real{-0.5}, Real{2}, std::numeric_limits<Real>::quiet_NaN()}) {
    outputs.values[401 * n_classes - 1] = damage;
    expect_equal(find_improper_probabilities(cube, 0.01).value_or(-1), 400, "The improper row");
  }
}

EOC_TEST(probabilities_are_checked_and_decided) {
  for (const Index n_classes : {2, 3, 5, 16, 37}) {
    check_probabilities<float>(n_classes);
    check_probabilities<double>(n_classes);
  }
}

}  // namespace
}  // namespace eoc::testing
