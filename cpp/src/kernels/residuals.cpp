#include "kernels/residuals.hpp"

#include "kernels/simd_widen.hpp"

namespace eoc {
namespace {

template <class Real>
EOC_INLINE void add_to(double* out, Vec<Real> sums) {
  Real lanes[kLanes<Real>];
  store(lanes, sums);
  for (int i = 0; i < kLanes<Real>; i += kLanes<double>) {
    store(out + i, load(out + i) + load_as_doubles(lanes + i));
  }
}

template <class Real>
void add_squares(Residuals<Real> block, const Real* class_of, double* squares) {
  const Index n = block.cube.members * block.cube.classes;
  const auto sum_at = [&]<class Value>(Value classes, auto read) {
    Value sum{};
    for (Index s = 0; s < block.cube.samples; ++s) {
      const Value p = read(block.cube.at(s));
      const Value residual = classes == Real(block.y[s]) ? p - 1 : p;
      sum += residual * (block.weights ? residual * block.weights[s] : residual);
    }
    return sum;
  };
  Index i = 0;
  for (; i + kLanes<Real> <= n; i += kLanes<Real>) {
    add_to<Real>(squares + i,
                 sum_at(load(class_of + i), [&](const Real* row) { return load(row + i); }));
  }
  for (; i < n; ++i) squares[i] += sum_at(class_of[i], [&](const Real* row) { return row[i]; });
}

// Packs the columns' weighted residuals: a row for each sample's true class, and then one for each
// other class that is not zero throughout. Returns the number of rows.
template <class Real>
Index pack_columns(Residuals<Real> block, const Index* columns, Index n_columns,
                   ResidualScratch<Real> scratch) {
  const auto [data, n_samples, n_members, n_classes] = block.cube;
  const Index n_lanes = round_up(n_columns, kLanes<Real>);
  Index n_rows = n_samples;
  for (Index s = 0; s < n_samples; ++s) {
    Real* fresh = scratch.packed + n_rows * kResidualColumns;
    for (Index j = 0; j < n_columns; ++j) {
      const Real* p = block.cube.at(s, columns[j]);
      for (Index c = 0; c < n_classes; ++c) fresh[c * kResidualColumns + j] = p[c];
    }
    const Real weight = block.weights ? block.weights[s] : 1;
    for (Index c = 0; c < n_classes; ++c) {
      const bool is_true = c == block.y[s];
      const Index row = is_true ? s : n_rows;
      std::uint64_t used = 0;
      for (Index j = 0; j < n_lanes; j += kLanes<Real>) {
        const Vec<Real> residual =
            (load(fresh + c * kResidualColumns + j) - Real(is_true)) * weight;
        used |= lane_bits(residual != 0) << j;
        store(scratch.packed + row * kResidualColumns + j, residual);
      }
      scratch.offsets[row] = s * n_members * n_classes + c;
      n_rows += !is_true & (used << (64 - n_columns) != 0);
    }
  }
  return n_rows;
}

// `height` members from `member` on, against `width` vectors of columns from `column` on.
template <int height, int width, class Real>
void add_tile(CubeView<const Real> cube, ResidualScratch<Real> packed, Index n_rows, Index member,
              Index column, double* out) {
  Vec<Real> sums[height][width] = {};
  const Real* first = cube.at(0, member);
  const auto add_rows = [&](Index begin, Index end, auto residual) {
    for (Index k = begin; k < end; ++k) {
      const Real* p = first + packed.offsets[k];
      const Real* columns = packed.packed + k * kResidualColumns + column;
#pragma GCC unroll 16
      for (int m = 0; m < height; ++m) {
        const Vec<Real> value = residual(splat(p[m * cube.classes]));
        for (int v = 0; v < width; ++v) sums[m][v] += value * load(columns + v * kLanes<Real>);
      }
    }
  };
  add_rows(0, cube.samples, [](Vec<Real> p) { return p - 1; });
  add_rows(cube.samples, n_rows, [](Vec<Real> p) { return p; });
#pragma GCC unroll 16
  for (int m = 0; m < height; ++m) {
    for (int v = 0; v < width; ++v) {
      add_to<Real>(out + (member + m) * kResidualColumns + column + v * kLanes<Real>, sums[m][v]);
    }
  }
}

template <int height, class Real>
void add_members(CubeView<const Real> cube, ResidualScratch<Real> packed, Index n_rows,
                 Index n_columns, Index member, double* out) {
  for (; member + height <= cube.members; member += height) {
    for (Index column = 0; column < n_columns; column += 2 * kLanes<Real>) {
      (n_columns - column > kLanes<Real>
           ? add_tile<height, 2, Real>
           : add_tile<height, 1, Real>)(cube, packed, n_rows, member, column, out);
    }
  }
  if constexpr (height > 1) add_members<height / 2>(cube, packed, n_rows, n_columns, member, out);
}

template <class Real>
void add_products(Residuals<Real> block, const Index* columns, Index n_columns, Index first_member,
                  ResidualScratch<Real> scratch, double* out) {
  const Index n_rows = pack_columns(block, columns, n_columns, scratch);
  add_members<kVectorRegisters / 4>(block.cube, scratch, n_rows, n_columns, first_member, out);
}

template <class Real>
constexpr ResidualKernels<Real> kTable{add_squares<Real>, add_products<Real>};

}  // namespace

template <>
const ResidualKernels<float>& compiled_kernels<ResidualKernels<float>, kTarget>() {
  return kTable<float>;
}

template <>
const ResidualKernels<double>& compiled_kernels<ResidualKernels<double>, kTarget>() {
  return kTable<double>;
}

}  // namespace eoc
