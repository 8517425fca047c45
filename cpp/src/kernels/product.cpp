#include "kernels/product.hpp"

#include "kernels/simd.hpp"

namespace eoc {
namespace {

constexpr int kWidth = kLanes<float>;
constexpr int kHeight = 4;

// Fills up to kHeight rows and two vectors of columns. Multiplying and adding stay separate, so
// that every target rounds alike.
EOC_INLINE void multiply_tile(StridedView left, Index row, const float* panel, Index column,
                              MatrixView<float> out) {
  const std::byte* starts[kHeight];
  Vec<float> sums[kHeight][2] = {};
  for (int r = 0; r < kHeight; ++r) starts[r] = left.item(min(row + r, left.rows - 1), 0);
  for (Index i = 0; i < left.cols; ++i, panel += kPanelColumns) {
    const Vec<float> low = load(panel), high = load(panel + kWidth);
#pragma GCC unroll 4
    for (int r = 0; r < kHeight; ++r) {
      float factor;
      __builtin_memcpy(&factor, starts[r] + i * left.col_stride, sizeof factor);
      sums[r][0] += factor * low;
      sums[r][1] += factor * high;
    }
  }
#pragma GCC unroll 4
  for (int r = 0; r < kHeight; ++r) {
    if (row + r >= left.rows) break;
    float tail[2 * kWidth];
    const bool whole = column + 2 * kWidth <= out.cols;
    float* to = whole ? out.row(row + r) + column : tail;
    store(to, sums[r][0]);
    store(to + kWidth, sums[r][1]);
    if (!whole)
      __builtin_memcpy(out.row(row + r) + column, tail, (out.cols - column) * sizeof(float));
  }
}

void multiply(StridedView left, const float* panels, MatrixView<float> out) {
  for (Index column = 0; column < out.cols; column += 2 * kWidth) {
    const float* panel =
        panels + column / kPanelColumns * left.cols * kPanelColumns + column % kPanelColumns;
    for (Index row = 0; row < left.rows; row += kHeight)
      multiply_tile(left, row, panel, column, out);
  }
}

}  // namespace

template <>
const ProductKernels& compiled_kernels<ProductKernels, kTarget>() {
  static constexpr ProductKernels table{multiply};
  return table;
}

}  // namespace eoc
