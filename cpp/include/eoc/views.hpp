// Non-owning views of the arrays that pass between the stages.
#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>

// Kernels use these views too. An out-of-line copy compiled for AVX could be handed to baseline
// code by the linker, so none may exist.
#define EOC_INLINE [[gnu::always_inline]] inline

namespace eoc {

using Index = std::ptrdiff_t;
using ClassCode = std::uint16_t;
inline constexpr Index kMaxClasses = 65535;

EOC_INLINE constexpr Index ceil_div(Index value, Index step) { return (value + step - 1) / step; }
EOC_INLINE constexpr Index round_up(Index value, Index step) {
  return ceil_div(value, step) * step;
}

// Row-major and contiguous.
template <class T>
struct MatrixView {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;

  EOC_INLINE T* row(Index r) const { return data + r * cols; }
  EOC_INLINE T& operator()(Index r, Index c) const { return data[r * cols + c]; }
  EOC_INLINE Index size() const { return rows * cols; }
  EOC_INLINE operator MatrixView<const T>() const { return {data, rows, cols}; }
};

// Samples x members.
using VoteView = MatrixView<const ClassCode>;

// Samples x members x classes, contiguous.
template <class Real>
struct CubeView {
  Real* data = nullptr;
  Index samples = 0;
  Index members = 0;
  Index classes = 0;

  EOC_INLINE Real* at(Index sample, Index member = 0) const {
    return data + (sample * members + member) * classes;
  }
};

using ProbabilityView = std::variant<CubeView<const float>, CubeView<const double>>;

// A table of fixed-size items with any strides and alignment.
struct StridedView {
  const std::byte* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 0;
  Index col_stride = 0;
  Index item_size = 0;

  EOC_INLINE const std::byte* item(Index r, Index c) const {
    return data + r * row_stride + c * col_stride;
  }
};

// Samples x features of float32 or float64, read where the caller keeps them.
struct FeatureView : StridedView {
  EOC_INLINE double operator()(Index r, Index c) const {
    if (item_size == sizeof(float)) {
      float value;
      __builtin_memcpy(&value, item(r, c), sizeof value);
      return value;
    }
    double value;
    __builtin_memcpy(&value, item(r, c), sizeof value);
    return value;
  }

  template <class Real>
  static FeatureView of(MatrixView<Real> matrix) {
    constexpr Index size = sizeof(Real);
    return {{reinterpret_cast<const std::byte*>(matrix.data), matrix.rows, matrix.cols,
             matrix.cols * size, size, size}};
  }
};

}  // namespace eoc
