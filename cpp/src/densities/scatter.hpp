// Sums of points' outer products. Only the lower triangle is sure to be filled.
#pragma once

#include <algorithm>

#include "densities/gaussian.hpp"
#include "eoc/buffer.hpp"
#include "eoc/parallel.hpp"

namespace eoc::densities {

inline constexpr Index kScatterRows = 64;

// fill(i, out) writes point i.
template <class Fill>
Matrix accumulate_scatter(Index n_points, Index size, Fill fill) {
  const auto& kernel = kernels<GaussianKernels>();
  const Index width = round_up(size, kScatterAlignment);
  Buffer<double> points(std::min(n_points, kScatterRows) * width);
  Buffer<double> scatter(width * width);
  for (Index first = 0; first < n_points; first += kScatterRows) {
    if (first > 0) poll_interrupt();
    const Index count = std::min(kScatterRows, n_points - first);
    for (Index i = 0; i < count; ++i) fill(first + i, points.data() + i * width);
    kernel.add_scatter({points.data(), count, width}, scatter.data());
  }
  return Eigen::Map<Matrix>(scatter.data(), width, width).topLeftCorner(size, size).transpose();
}

inline Matrix scatter_of(const Matrix& points) {
  return accumulate_scatter(points.cols(), points.rows(), [&](Index i, double* out) {
    std::copy_n(points.col(i).data(), points.rows(), out);
  });
}

}  // namespace eoc::densities
