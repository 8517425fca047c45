#include "eoc/feature_maps.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

#include "eoc/buffer.hpp"
#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"
#include "kernels/product.hpp"

namespace eoc {

void multiply(StridedView left, MatrixView<const float> right, MatrixView<float> out) {
  require(left.item_size == sizeof(float) && left.cols == right.rows && out.rows == left.rows &&
              out.cols == right.cols,
          "Cannot multiply ", left.rows, " x ", left.cols, " by ", right.rows, " x ", right.cols,
          ".");
  Buffer<float> panels(round_up(right.cols, kPanelColumns) * right.rows);
  for (Index r = 0; r < right.rows; ++r) {
    for (Index c = 0; c < right.cols; c += kPanelColumns) {
      std::copy_n(right.row(r) + c, std::min(kPanelColumns, right.cols - c),
                  &panels[c * right.rows + r * kPanelColumns]);
    }
  }
  const auto& kernel = kernels<ProductKernels>();
  const Index grain = round_up((1 << 19) / (1 + std::ssize(panels)) + 1, 16);
  parallel_ranges(left.rows, grain, [&](Index begin, Index end, int) {
    StridedView part = left;
    part.data = left.item(begin, 0);
    part.rows = end - begin;
    kernel.multiply(part, panels.data(), {out.row(begin), end - begin, out.cols});
  });
}

void whitening(MatrixView<const double> covariance, MatrixView<double> out) {
  const Index n = covariance.rows;
  require(covariance.cols == n && out.rows == n && out.cols == n, "A covariance must be square.");
  const Eigen::LLT<Eigen::MatrixXd> factor(
      Eigen::Map<const Eigen::MatrixXd>(covariance.data, n, n));
  require(factor.info() == Eigen::Success, "The covariance is not positive definite.");
  // Read row by row, the columns of the lower factor's inverse are the upper factor's inverse.
  Eigen::Map<Eigen::MatrixXd> inverse(out.data, n, n);
  inverse.setIdentity();
  parallel_ranges(n, 64, [&](Index begin, Index end, int) {
    factor.matrixLLT()
        .bottomRightCorner(n - begin, n - begin)
        .triangularView<Eigen::Lower>()
        .solveInPlace(inverse.block(begin, begin, n - begin, end - begin));
  });
}

void interpolate(FeatureView rows, MatrixView<const double> knots, MatrixView<const double> values,
                 MatrixView<float> out) {
  require(knots.cols >= 2 && knots.rows == rows.cols && values.rows == knots.rows &&
              values.cols == knots.cols && out.rows == rows.rows && out.cols == rows.cols,
          "Each feature needs at least two knots, and a value for each.");
  parallel_ranges(rows.rows, 32768 / (1 + rows.cols), [&](Index begin, Index end, int) {
    for (Index f = 0; f < rows.cols; ++f) {
      const double* at = knots.row(f);
      for (Index r = begin; r < end; ++r) {
        const double x = std::min(std::max(rows(r, f), at[0]), at[knots.cols - 1]);
        Index i = 0;
        for (Index n = knots.cols - 1; n > 1; n -= n / 2) i += (at[i + n / 2] <= x) * (n / 2);
        // Halving first keeps the differences finite.
        const double width = at[i + 1] / 2 - at[i] / 2;
        const double fraction = width > 0 ? (x / 2 - at[i] / 2) / width : 0;
        out(r, f) = static_cast<float>(values(f, i) + fraction * (values(f, i + 1) - values(f, i)));
      }
    }
  });
}

}  // namespace eoc
