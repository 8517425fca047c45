#include "eoc/fusion/linear.hpp"

#include <algorithm>
#include <cmath>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"
#include "fusion/features.hpp"
#include "kernels/votes.hpp"

namespace eoc::fusion {

LinearModel::LinearModel(MatrixView<const double> coefficients, std::span<const double> intercepts)
    : features_(coefficients.rows),
      classes_(coefficients.cols),
      intercepts_(intercepts.begin(), intercepts.end()) {
  require_codes(std::span<const ClassCode>{}, classes_);
  require(std::ssize(intercepts) == classes_, "Expected one intercept for each class.");
  const auto finite = [](double value) { return std::isfinite(value); };
  require(std::all_of(coefficients.data, coefficients.data + coefficients.size(), finite) &&
              std::ranges::any_of(intercepts, finite) &&
              std::ranges::all_of(intercepts, [](double value) { return value < HUGE_VAL; }),
          "A linear model's coefficients must be finite.");
  const Index width = padded_width(classes_);
  intercepts_.resize(width);
  coefficients_.resize(features_ * width);
  for (Index f = 0; f < features_; ++f) {
    std::copy_n(coefficients.row(f), classes_, &coefficients_[f * width]);
  }
}

void LinearModel::predict(const Features& features, Decisions out) const {
  require(count_features(features) == features_, "Expected ", features_, " features; got ",
          count_features(features), ".");
  check_features(features, classes_);
  out.require_shape(count_rows(features), classes_);
  const Index width = std::ssize(intercepts_);
  const Index grain = std::min(rows_per_product(features, width),
                               std::max<Index>(ceil_div(out.rows, max_threads()), 8));
  parallel_ranges(out.rows, grain, [&](Index begin, Index end, int) {
    Buffer<double> room((end - begin) * width);
    const MatrixView<double> scores{room.data(), end - begin, width};
    fill_rows(scores, intercepts_);
    add_scores(features, begin, {coefficients_.data(), features_, width}, scores);
    out.write(begin, scores, ScoreScale::logarithmic);
  });
}

}  // namespace eoc::fusion
