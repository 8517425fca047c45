#include "eoc/fusion/linear.hpp"

#include <algorithm>
#include <cmath>

#include "eoc/buffer.hpp"
#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"
#include "fusion/features.hpp"
#include "kernels/votes.hpp"

namespace eoc::fusion {
namespace {

std::span<const double> one_per_class(std::span<const double> intercepts, Index classes) {
  require(std::ssize(intercepts) == classes, "Expected one intercept for each class.");
  return intercepts;
}

}  // namespace

LinearModel::LinearModel(Index n_features, std::span<const double> intercepts)
    : features_(n_features),
      classes_(std::ssize(intercepts)),
      intercepts_(intercepts.begin(), intercepts.end()) {
  require_class_count(classes_);
  require(std::ranges::any_of(intercepts, [](double value) { return std::isfinite(value); }) &&
              std::ranges::all_of(intercepts, [](double value) { return value < HUGE_VAL; }),
          "A linear model's intercepts must be finite.");
  intercepts_.resize(padded_width(classes_));
  coefficients_ = make_large_array<double>(features_ * width());
}

LinearModel::LinearModel(MatrixView<const double> coefficients, std::span<const double> intercepts)
    : LinearModel(coefficients.rows, one_per_class(intercepts, coefficients.cols), coefficients) {}

void LinearModel::predict(const Features& features, Decisions out) const {
  require(count_features(features) == features_, "Expected ", features_, " features; got ",
          count_features(features), ".");
  check_features(features, classes_);
  out.require_shape(count_rows(features), classes_);
  const Index width = this->width();
  const Index grain = std::min(rows_per_product(features, width),
                               std::max<Index>(ceil_div(out.rows, max_threads()), 8));
  parallel_ranges(out.rows, grain, [&](Index begin, Index end, int) {
    Buffer<double> buffer((end - begin) * width);
    const MatrixView<double> scores{buffer.data(), end - begin, width};
    fill_rows(scores, intercepts_);
    add_scores(features, begin, {coefficients_.get(), features_, width}, scores, classes_);
    out.write(begin, scores, ScoreScale::logarithmic);
  });
}

}  // namespace eoc::fusion
