#include "eoc/fusion/linear.hpp"

#include <algorithm>
#include <cmath>

#include "eoc/buffer.hpp"
#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"
#include "fusion/features.hpp"
#include "fusion/rough_model.hpp"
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

void LinearModel::predict(const Features& features, Decisions out, const RowCheck& check) const {
  require(count_features(features) == features_, "Expected ", features_, " features; got ",
          count_features(features), ".");
  check_features(features, classes_);
  out.require_shape(count_rows(features), classes_);
  if (out.labels != nullptr && RoughModel::pays(out.rows, classes_)) {
    if (const auto* rows = std::get_if<MatrixView<const float>>(&features))
      return label_roughly_first(*rows, out.labels, check);
    if (const auto* rows = std::get_if<MatrixView<const double>>(&features))
      return label_roughly_first(*rows, out.labels, check);
  }
  decide_exactly(features, out, check);
}

template <class Real>
void LinearModel::label_roughly_first(MatrixView<const Real> rows, ClassCode* labels,
                                      const RowCheck& check) const {
  constexpr Index kBlockRows = 96;
  const RoughModel rough(*this);
  std::vector<std::vector<Index>> open_by_block(ceil_div(rows.rows, kBlockRows));
  parallel_ranges(rows.rows, kBlockRows, [&](Index begin, Index end, int) {
    if (check) check(begin, end);
    auto& open = open_by_block[begin / kBlockRows];
    open = rough.label_clear_rows<Real>({rows.row(begin), end - begin, rows.cols}, labels + begin);
    for (Index& row : open) row += begin;
  });
  std::vector<Index> open;
  for (const auto& block : open_by_block) open.insert(open.end(), block.begin(), block.end());
  const Index grain = std::clamp<Index>(ceil_div(std::ssize(open), max_threads()), 1, kBlockRows);
  parallel_ranges(std::ssize(open), grain, [&](Index begin, Index end, int) {
    const Index n = end - begin;
    std::vector<Real> gathered;
    for (Index i = begin; i < end; ++i)
      gathered.insert(gathered.end(), rows.row(open[i]), rows.row(open[i] + 1));
    ClassCode found[kBlockRows];
    decide_exactly(MatrixView<const Real>{gathered.data(), n, rows.cols}, {n, classes_, found}, {});
    for (Index i = 0; i < n; ++i) labels[open[begin + i]] = found[i];
  });
}

void LinearModel::decide_exactly(const Features& features, Decisions out,
                                 const RowCheck& check) const {
  const Index width = this->width();
  const Index grain = std::min(rows_per_product(features, width),
                               std::max<Index>(ceil_div(out.rows, max_threads()), 8));
  parallel_ranges(out.rows, grain, [&](Index begin, Index end, int) {
    if (check) check(begin, end);
    Buffer<double> room((end - begin) * width);
    const MatrixView<double> scores{room.data(), end - begin, width};
    fill_rows(scores, intercepts_);
    add_scores(features, begin, {coefficients_.get(), features_, width}, scores, classes_);
    out.write(begin, scores, ScoreScale::logarithmic);
  });
}

}  // namespace eoc::fusion
