#include <algorithm>
#include <numeric>

#include "eoc/ecoc/decode.hpp"
#include "eoc/ecoc/design.hpp"
#include "eoc/ecoc/evolve.hpp"
#include "eoc/random.hpp"
#include "harness.hpp"

namespace eoc::testing {
namespace {

using namespace reference;

// Between all pairs of rows, or of columns. A column's complement counts as the column.
std::vector<double> distances(const Code& code, bool columns) {
  const Index count = columns ? code.cols : code.rows, length = columns ? code.rows : code.cols;
  std::vector<double> found;
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j < i; ++j) {
      Index apart = 0;
      for (Index k = 0; k < length; ++k) {
        apart += columns ? code(k, i) != code(k, j) : code(i, k) != code(j, k);
      }
      found.push_back(static_cast<double>(columns ? std::min(apart, length - apart) : apart));
    }
  }
  return found;
}

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

EOC_TEST(evolution_reports_the_score_of_its_code) {
  for (const auto& [rows, cols] : {std::pair{9, 13}, {70, 130}}) {
    const auto hamming = evolve_code(rows, cols, {.n_generations = 4});
    expect_equal(hamming.history.back(),
                 std::ranges::min(distances(hamming.code, false)) +
                     std::ranges::min(distances(hamming.code, true)),
                 "H");
    const auto diverse = evolve_code(rows, cols, {CodeCriterion::diversity, 10, 4});
    expect_close(
        diverse.history.back(),
        (mean(distances(diverse.code, false)) / cols + mean(distances(diverse.code, true)) / rows) /
            2,
        1e-12, "D");
  }
}

EOC_TEST(designed_codes_reach_the_known_optimum) {
  expect_equal(std::ranges::min(distances(design_code(12, 11, 0), false)), 6, "12 x 11");
  expect_equal(std::ranges::min(distances(design_code(26, 15, 0), false)), 7, "26 x 15");
}

constexpr std::pair<DecodingLoss, double (*)(double)> kLosses[] = {
    {DecodingLoss::hamming, [](double z) { return (1.0 - (z > 0) + (z < 0)) / 2; }},
    {DecodingLoss::hinge, [](double z) { return std::max(0.0, 1 - z); }},
    {DecodingLoss::exponential, [](double z) { return std::exp(-z); }},
    {DecodingLoss::squared, [](double z) { return (1 - z) * (1 - z); }},
    {DecodingLoss::logistic, [](double z) { return std::log1p(std::exp(-z)); }},
};

EOC_TEST(decoding_matches_each_loss) {
  constexpr Index n_classes = 7, n_columns = 11, n_samples = 75;
  Random random(1);
  Table<std::int8_t> code(n_classes, n_columns);
  for (Index i = 0; i < n_classes * n_columns; ++i) {
    const Index sign = i % n_columns < 5 ? random.below(3) - 1 : 2 * random.below(2) - 1;
    code.values[i] = static_cast<std::int8_t>(sign);
  }
  const auto outputs = random_points(n_columns, n_samples, 2, 1).table;
  for (const auto& [kind, loss] : kLosses) {
    Table<double> expected(n_samples, n_classes), found(n_samples, n_classes);
    for (Index s = 0; s < n_samples; ++s) {
      for (Index c = 0; c < n_classes; ++c) {
        double total = 0;
        for (Index j = 0; j < n_columns; ++j) total += loss(code(c, j) * outputs(j, s));
        expected(s, c) = std::exp(-0.5 * total);
      }
    }
    normalize(expected, n_classes);
    std::vector<ClassCode> labels(n_samples);
    const Decoder decoder(code.view(), kind);
    decoder.predict_proba(outputs.view(), 0.5, found.view());
    decoder.predict(outputs.view(), labels);
    expect_close(found.values, expected.values, 1e-11, "Loss ", static_cast<int>(kind));
    expect_equal(labels, winners(expected, n_classes), "Loss ", static_cast<int>(kind));
  }
}

}  // namespace
}  // namespace eoc::testing
