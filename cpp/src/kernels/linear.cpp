#include "kernels/linear.hpp"

#include "kernels/simd_strips.hpp"

namespace eoc {
namespace {

// Holds `abreast` rows of `vectors` x `lanes` sums in registers.
template <int lanes, int vectors, int abreast, class Real>
EOC_INLINE void add_tile(Factor<Real> left, MatrixView<const double> right, double* sums) {
  using Values = Vec<double, lanes>;
  Values totals[abreast][vectors];
#pragma GCC unroll 32
  for (int i = 0; i < abreast * vectors; ++i) {
    Values start;
    __builtin_memcpy(&start, sums + i / vectors * right.cols + i % vectors * lanes, sizeof start);
    totals[i / vectors][i % vectors] = start;
  }
  for (Index k = 0; k < right.rows; ++k, left.data += left.depth_stride) {
#pragma GCC unroll 32
    for (int i = 0; i < abreast * vectors; ++i) {
      Values values;
      __builtin_memcpy(&values, right.row(k) + i % vectors * lanes, sizeof values);
      totals[i / vectors][i % vectors] += values * double{left.data[i / vectors * left.row_stride]};
    }
  }
#pragma GCC unroll 32
  for (int i = 0; i < abreast * vectors; ++i) {
    store(sums + i / vectors * right.cols + i % vectors * lanes, totals[i / vectors][i % vectors]);
  }
}

template <int lanes, int vectors, class Real>
void add_strip(Factor<Real> left, MatrixView<const double> right, MatrixView<double> sums,
               Index first) {
  constexpr int abreast = vectors == 1 ? 8 : (kVectorRegisters == 32 ? 16 : 9) / vectors;
  right.data += first;
  Index r = 0;
  for (; r + abreast <= sums.rows; r += abreast, left.data += abreast * left.row_stride) {
    add_tile<lanes, vectors, abreast>(left, right, &sums(r, first));
  }
  for (; r + 2 <= sums.rows; r += 2, left.data += 2 * left.row_stride) {
    add_tile<lanes, vectors, 2>(left, right, &sums(r, first));
  }
  if (r < sums.rows) add_tile<lanes, vectors, 1>(left, right, &sums(r, first));
}

// A panel's strip of `right` stays in the first cache, and its rows of `left` in the second.
template <class Real>
void add_product(Factor<Real> left, MatrixView<const double> right, MatrixView<double> sums,
                 Index columns) {
  constexpr Index kPanelRows = 240;
  const Index depth = sums.cols <= 16 ? 2048 : 128;
  for (Index r = 0; r < sums.rows; r += kPanelRows) {
    for (Index k = 0; k < right.rows; k += depth) {
      for_each_strip(columns, [&]<int lanes, int vectors>(Index first) {
        add_strip<lanes, vectors, Real>({left.data + r * left.row_stride + k * left.depth_stride,
                                         left.row_stride, left.depth_stride},
                                        {right.row(k), min(depth, right.rows - k), right.cols},
                                        {sums.row(r), min(kPanelRows, sums.rows - r), sums.cols},
                                        first);
      });
    }
  }
}

template <class Real>
constexpr LinearKernels<Real> kTable{add_product<Real>};

}  // namespace

template <>
const LinearKernels<float>& compiled_kernels<LinearKernels<float>, kTarget>() {
  return kTable<float>;
}

template <>
const LinearKernels<double>& compiled_kernels<LinearKernels<double>, kTarget>() {
  return kTable<double>;
}

}  // namespace eoc
