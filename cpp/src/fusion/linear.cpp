#include "eoc/fusion/linear.hpp"

#include <algorithm>
#include <cmath>

#include "eoc/buffer.hpp"
#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"
#include "fusion/features.hpp"
#include "kernels/votes.hpp"

namespace eoc::fusion {

LinearModel::LinearModel(FeatureView coefficients, std::span<const double> intercepts)
    : features_(coefficients.rows),
      classes_(coefficients.cols),
      intercepts_(intercepts.begin(), intercepts.end()) {
  require(std::ssize(intercepts) == classes_, "Expected one intercept for each class.");
  require_class_count(classes_);
  require_intercepts(intercepts);
  intercepts_.resize(padded_width(classes_));
  coefficients_ = make_large_array<double>(features_ * width());
  parallel_ranges(features_, ceil_div(1 << 16, classes_), [&](Index begin, Index end, int) {
    bool finite = true;
    for (Index f = begin; f < end; ++f) {
      double* row = &coefficients_[f * width()];
      for (Index c = 0; c < classes_; ++c) finite &= std::isfinite(row[c] = coefficients(f, c));
      std::fill(row + classes_, row + width(), 0.0);
    }
    require(finite, "A linear model's coefficients must be finite.");
  });
}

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
