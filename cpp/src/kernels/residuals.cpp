#include "kernels/residuals.hpp"

#include "kernels/simd_widen.hpp"

namespace eoc {
namespace {

// A look-up, where converting a comparison would become an unpredictable branch.
template <class Real>
constexpr Real kZeroOrOne[] = {0, 1};

template <class Real>
EOC_INLINE void add_to(double* out, Vec<Real> sums) {
  Real lanes[kLanes<Real>];
  store(lanes, sums);
  for (int i = 0; i < kLanes<Real>; i += kLanes<double>) {
    store(out + i, load(out + i) + load_as_doubles(lanes + i));
  }
}

template <class Real>
[[gnu::noinline]] Vec<Real> load_first(const Real* from, Index n) {
  Real lanes[kLanes<Real>] = {};
  for (Index i = 0; i < n; ++i) lanes[i] = from[i];
  return load(lanes);
}

template <class Real>
void add_squares(Residuals<Real> block, const Real* class_of, Index n_readable, double* squares) {
  const Index n = block.cube.members * block.cube.classes;
  for (Index i = 0; i < n; i += kLanes<Real>) {
    const Vec<Real> classes = load(class_of + i);
    Vec<Real> sum{};
    for (Index s = 0; s < block.cube.samples; ++s) {
      const Real* entries = block.cube.at(s) + i;
      const Index left = n_readable - (s * n + i);
      const Vec<Real> p = left >= kLanes<Real> ? load(entries) : load_first(entries, left);
      const Vec<Real> residual = classes == Real(block.y[s]) ? p - 1 : p;
      sum += residual * (block.weights ? residual * block.weights[s] : residual);
    }
    add_to<Real>(squares + i, sum);
  }
}

template <class Real>
EOC_INLINE void transpose_four(const Real* const (&from)[4], Index offset, Real* to) {
  Vec<Real, 4> in[4];
  for (int i = 0; i < 4; ++i) __builtin_memcpy(&in[i], from[i] + offset, sizeof in[i]);
  const Vec<Real, 4> mixed[4] = {__builtin_shufflevector(in[0], in[1], 0, 4, 1, 5),
                                 __builtin_shufflevector(in[2], in[3], 0, 4, 1, 5),
                                 __builtin_shufflevector(in[0], in[1], 2, 6, 3, 7),
                                 __builtin_shufflevector(in[2], in[3], 2, 6, 3, 7)};
  const Vec<Real, 4> out[4] = {__builtin_shufflevector(mixed[0], mixed[1], 0, 1, 4, 5),
                               __builtin_shufflevector(mixed[0], mixed[1], 2, 3, 6, 7),
                               __builtin_shufflevector(mixed[2], mixed[3], 0, 1, 4, 5),
                               __builtin_shufflevector(mixed[2], mixed[3], 2, 3, 6, 7)};
  for (int i = 0; i < 4; ++i) __builtin_memcpy(to + i * kResidualColumns, &out[i], sizeof out[i]);
}

// One sample's probabilities, as a row of the columns' values for each class.
template <class Real>
EOC_INLINE void transpose_columns(const Real* sample, Index n_classes, const Index* columns,
                                  Index n_columns, Real* rows) {
  if (n_classes < 4) {
    for (Index c = 0; c < n_classes; ++c) {
      for (Index j = 0; j < n_columns; ++j)
        rows[c * kResidualColumns + j] = sample[columns[j] * n_classes + c];
    }
    return;
  }
  for (Index first = 0; first < n_classes; first += 128) {
    for (Index j = 0; j < n_columns; j += 4) {
      const Real* from[4];
      for (int i = 0; i < 4; ++i) from[i] = sample + columns[min(j + i, n_columns - 1)] * n_classes;
      for (Index c = first; c < min(n_classes, first + 128); c += 4) {
        const Index start = min(c, n_classes - 4);
        transpose_four(from, start, rows + start * kResidualColumns + j);
      }
    }
  }
}

// Packs the columns' weighted residuals: a row for each sample's true class, and then one for each
// other class that is not zero throughout. Returns the number of rows.
template <class Real>
Index pack_columns(Residuals<Real> block, const Index* columns, Index n_columns,
                   ResidualScratch<Real> scratch) {
  const auto [data, n_samples, n_members, n_classes] = block.cube;
  const Index n_lanes = round_up(n_columns, kLanes<Real>);
  const auto rows_of = [&](Index s) {
    return scratch.packed + (block.cube.samples + s * block.cube.classes) * kResidualColumns;
  };
  for (Index s = 0; s < n_samples; ++s)
    transpose_columns(block.cube.at(s), n_classes, columns, n_columns, rows_of(s));
  Index n_rows = n_samples;
  for (Index s = 0; s < n_samples; ++s) {
    const Real* fresh = rows_of(s);
    const Real weight = block.weights ? block.weights[s] : 1;
    for (Index c = 0; c < n_classes; ++c) {
      const bool is_true = c == block.y[s];
      const Index row = n_rows + (s - n_rows) * is_true;
      std::uint64_t used = 0;
      for (Index j = 0; j < n_lanes; j += kLanes<Real>) {
        const Vec<Real> residual =
            (load(fresh + c * kResidualColumns + j) - kZeroOrOne<Real>[is_true]) * weight;
        used |= lane_bits(residual != 0) << j;
        store(scratch.packed + row * kResidualColumns + j, residual);
      }
      scratch.offsets[row] = s * n_members * n_classes + c;
      n_rows += !is_true & (used << (64 - n_columns) != 0);
    }
  }
  return n_rows;
}

// `height` members against `width` vectors of columns from `column` on.
template <int height, int width, class Real>
void add_tile(CubeView<const Real> cube, ResidualScratch<Real> packed, Index n_rows,
              const Index* members, Index column, double* out) {
  Vec<Real> sums[height][width] = {};
  const Real* firsts[height];
  for (int m = 0; m < height; ++m) firsts[m] = cube.at(0, members[m]);
  const auto add_rows = [&](Index begin, Index end, auto residual) {
    for (Index k = begin; k < end; ++k) {
      const Index offset = packed.offsets[k];
      const Real* columns = packed.packed + k * kResidualColumns + column;
#pragma GCC unroll 16
      for (int m = 0; m < height; ++m) {
        const Vec<Real> value = residual(splat(firsts[m][offset]));
        for (int v = 0; v < width; ++v) sums[m][v] += value * load(columns + v * kLanes<Real>);
      }
    }
  };
  add_rows(0, cube.samples, [](Vec<Real> p) { return p - 1; });
  add_rows(cube.samples, n_rows, [](Vec<Real> p) { return p; });
#pragma GCC unroll 16
  for (int m = 0; m < height; ++m) {
    for (int v = 0; v < width; ++v) {
      add_to<Real>(out + m * kResidualColumns + column + v * kLanes<Real>, sums[m][v]);
    }
  }
}

template <int height, class Real>
void add_members(CubeView<const Real> cube, ResidualScratch<Real> packed, Index n_rows,
                 Index n_columns, MemberList rest, double* out) {
  for (; rest.size >= height; rest.members += height, rest.size -= height) {
    // The samples lie too far apart for the processor to foresee these reads.
    if (rest.size > 4 * height) {
      for (Index s = 0; s < cube.samples; ++s)
        __builtin_prefetch(cube.at(s, rest.members[4 * height]));
    }
    for (Index column = 0; column < n_columns; column += 2 * kLanes<Real>) {
      (n_columns - column > kLanes<Real>
           ? add_tile<height, 2, Real>
           : add_tile<height, 1, Real>)(cube, packed, n_rows, rest.members, column, out);
    }
    out += height * kResidualColumns;
  }
  if constexpr (height > 1) add_members<height / 2>(cube, packed, n_rows, n_columns, rest, out);
}

template <class Real>
void add_products(Residuals<Real> block, MemberList rows, MemberList columns,
                  ResidualScratch<Real> scratch, double* out) {
  const Index n_rows = pack_columns(block, columns.members, columns.size, scratch);
  add_members<kVectorRegisters / 4>(block.cube, scratch, n_rows, columns.size, rows, out);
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
