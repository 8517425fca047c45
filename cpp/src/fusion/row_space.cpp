#include "fusion/row_space.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "eoc/buffer.hpp"
#include "eoc/parallel.hpp"
#include "fusion/features.hpp"
#include "kernels/votes.hpp"

namespace eoc::fusion {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// The factorisation cannot be interrupted, and takes a moment at this size.
constexpr Index kMostRows = 1024;
// What L-BFGS spends on each coefficient in an iteration, counted in multiply-adds.
constexpr Index kUpkeep = 30;

// The lower triangle of the rows' products with each other. As many rows at a time as there are
// classes stand in for the coefficients.
void write_products(const Features& features, Index classes, MatrixView<double> products) {
  const Index n_features = count_features(features), width = padded_width(classes);
  parallel_ranges(products.rows, classes, [&](Index begin, Index end, int) {
    const Index n = end - begin, n_later = products.rows - begin;
    Buffer<double> identity(n * width), transposed((n_features + 1) * width),
        block(n_later * width);
    for (Index i = 0; i < n; ++i) identity[i * width + i] = 1;
    add_gradient(features, begin, {identity.data(), n, width},
                 {transposed.data(), n_features, width}, classes);
    add_scores(features, begin, {transposed.data(), n_features, width},
               {block.data(), n_later, width}, classes);
    for (Index r = 0; r < n_later; ++r) {
      std::copy_n(&block[r * width], n, &products(begin + r, begin));
    }
  });
}

}  // namespace

bool RowSpace::pays(const Features& features, Index classes) {
  const Index rows = count_rows(features), active = count_active_features(features);
  if (rows > kMostRows) return false;
  const Index iteration = rows * active + kUpkeep * count_features(features);
  const Index set_up = rows * rows * (active + rows) / (4 * classes);
  return iteration >= 1 << 14 && 8 * rows * rows <= iteration && set_up <= 10 * iteration;
}

RowSpace::RowSpace(const Features& features, Index classes)
    : features_(features), rows_(count_rows(features)), coordinates_(rows_ * rows_) {
  write_products(features, classes, {coordinates_.data(), rows_, rows_});
  auto products = Matrix::Map(coordinates_.data(), rows_, rows_);
  const double largest = products.diagonal().maxCoeff<Eigen::PropagateNaN>();
  if (!std::isnormal(largest)) return;
  // Equal rows would leave no factor.
  products.diagonal().array() += 1e-10 * largest;
  const Eigen::LLT<Matrix> factored(products);
  products = factored.matrixL();
  usable_ = factored.info() == Eigen::Success;
}

void RowSpace::expand(MatrixView<const double> coefficients, MatrixView<double> expanded) const {
  const Index classes = expanded.cols, width = padded_width(classes);
  const auto factor = Matrix::Map(coordinates_.data(), rows_, rows_);
  Buffer<double> by_row(rows_ * width), by_feature(expanded.rows * width);
  Matrix::Map(by_row.data(), rows_, width).leftCols(classes) =
      factor.triangularView<Eigen::Lower>().transpose().solve(
          Matrix::Map(coefficients.data, rows_, classes));
  add_gradient(features_, 0, {by_row.data(), rows_, width},
               {by_feature.data(), expanded.rows, width}, classes);
  for (Index f = 0; f < expanded.rows; ++f) {
    std::copy_n(&by_feature[f * width], classes, expanded.row(f));
  }
}

}  // namespace eoc::fusion
