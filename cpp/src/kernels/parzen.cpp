#include "kernels/parzen.hpp"

#include "kernels/simd_math.hpp"

namespace eoc::densities {
namespace {

constexpr int kWide = kVectorRegisters / 8;
constexpr int kQueriesAtOnce = 6;

template <class Real>
using Block = Vec<Real>[kWide];
template <class Real>
constexpr int kBlockRows = kWide * kLanes<Real>;

// Calls finish(q, v, sum) with the sum of step(x, query q's coordinate, sum) over the columns.
// column_at(j) points to a block of rows' values.
template <int n_queries, class Real, class ColumnAt, class Step, class Finish>
EOC_INLINE void sum_columns(ColumnAt column_at, MatrixView<const Real> queries, Index first,
                            Step step, Finish finish) {
  Block<Real> sums[n_queries] = {};
  for (Index j = 0; j < queries.cols; ++j) {
    const Real* column = column_at(j);
#pragma GCC unroll 6
    for (int q = 0; q < n_queries; ++q) {
#pragma GCC unroll 4
      for (int v = 0; v < kWide; ++v) {
        sums[q][v] =
            step(load(column + v * kLanes<Real>), splat(queries(first + q, j)), sums[q][v]);
      }
    }
  }
#pragma GCC unroll 6
  for (int q = 0; q < n_queries; ++q) {
#pragma GCC unroll 4
    for (int v = 0; v < kWide; ++v) finish(first + q, v, sums[q][v]);
  }
}

template <class Real, class ColumnAt, class Step, class Finish>
EOC_INLINE void for_each_query(ColumnAt column_at, MatrixView<const Real> queries, Step step,
                               Finish finish) {
  Index q = 0;
  for (; q + kQueriesAtOnce <= queries.rows; q += kQueriesAtOnce) {
    sum_columns<kQueriesAtOnce>(column_at, queries, q, step, finish);
  }
  for (; q < queries.rows; ++q) sum_columns<1>(column_at, queries, q, step, finish);
}

template <class Real>
EOC_INLINE const Real* rows_from(Panels<Real> panels, Index row) {
  return panels.values + row / kPanelRows * panels.n_columns * kPanelRows + row % kPanelRows;
}

template <class Real>
void distances(Panels<Real> panels, const Index* columns, MatrixView<const Real> queries,
               MatrixView<Real> out) {
  using V = Vec<Real>;
  for (Index row = 0; row < panels.n_panels * kPanelRows; row += kBlockRows<Real>) {
    const Real* rows = rows_from(panels, row);
    for_each_query([&](Index j) { return rows + columns[j] * kPanelRows; }, queries,
                   [](V x, V query, V sum) { return multiply_add(x - query, x - query, sum); },
                   [&](Index q, int v, V sum) { store(&out(q, row + v * kLanes<Real>), sum); });
  }
}

template <class Real>
void expanded_distances(Panels<Real> panels, const Index* columns, MatrixView<const Real> queries,
                        const Real* squared_lengths, Real* scratch, MatrixView<Real> out) {
  using V = Vec<Real>;
  for (Index row = 0; row < panels.n_panels * kPanelRows; row += kBlockRows<Real>) {
    const Real* rows = rows_from(panels, row);
    // In place, a block's columns lie a power of two apart and would crowd a few cache sets.
    Block<Real> squares = {};
    for (Index j = 0; j < queries.cols; ++j) {
#pragma GCC unroll 4
      for (int v = 0; v < kWide; ++v) {
        const V x = load(rows + columns[j] * kPanelRows + v * kLanes<Real>);
        store(scratch + j * kBlockRows<Real> + v * kLanes<Real>, x);
        squares[v] = multiply_add(x, x, squares[v]);
      }
    }
    for_each_query([&](Index j) { return scratch + j * kBlockRows<Real>; }, queries,
                   [](V x, V query, V sum) { return multiply_add(x, query, sum); },
                   [&](Index q, int v, V sum) {
                     store(&out(q, row + v * kLanes<Real>),
                           multiply_add(sum, splat(Real{-2}), squares[v] + squared_lengths[q]));
                   });
  }
}

template <class Real>
Real smallest(const Real* values, Index count) {
  Vec<Real> even = load(values);
  Vec<Real> odd = even;
  for (Index i = 0; i < count; i += 2 * kLanes<Real>) {
    even = min(even, load(values + i));
    odd = min(odd, load(values + i + kLanes<Real>));
  }
  return min_lane(min(even, odd));
}

// exp(rate * gap) for gap <= 0, within 3e-6 of its value. Results below 2^-126 become 0.
EOC_INLINE Vec<float> window(Vec<float> gap, float rate) {
  constexpr double ln2 = 0.693147180559945309;
  // The sum's low bits hold the nearest whole number as a biased exponent.
  constexpr float shift = 0x1.8p23f + 127;
  const Vec<float> twos = max(gap * (rate * static_cast<float>(1 / ln2)), splat(-127.0f));
  const Vec<float> shifted = twos + shift;
  const Vec<float> rest = twos - (shifted - shift);
  constexpr double terms[] = {ln2 * ln2 * ln2 * ln2 / 24, ln2 * ln2 * ln2 / 6, ln2 * ln2 / 2, ln2,
                              1};
  Vec<float> series = splat(static_cast<float>(terms[0] * ln2 / 5));
#pragma GCC unroll 5
  for (const double term : terms)
    series = multiply_add(series, rest, splat(static_cast<float>(term)));
  return series * Vec<float>(Vec<std::uint32_t>(shifted) << 23);
}

EOC_INLINE Vec<double> window(Vec<double> gap, double rate) { return exp(gap * rate); }

template <class Real>
void add_windows(const WindowRows<Real>& rows, Real nearest, Real rate, double* sums) {
  constexpr int lanes = kLanes<Real>;
  Vec<Real> lane_numbers{};
  for (int lane = 0; lane < lanes; ++lane) lane_numbers[lane] = static_cast<Real>(lane);
  Index i = 0;
  for (Index run = 0; run < rows.n_runs; ++run) {
    const Index end = rows.ends[run];
    Vec<Real> total{};
    for (; i + lanes <= end; i += lanes) {
      total = multiply_add(load(rows.weights + i), window(nearest - load(rows.distances + i), rate),
                           total);
    }
    if (i < end) {
      const Vec<Real> terms =
          load(rows.weights + i) * window(nearest - load(rows.distances + i), rate);
      total += lane_numbers < static_cast<Real>(end - i) ? terms : Vec<Real>{};
    }
    sums[run] += sum_lanes(total);
    i = end;
  }
}

template <class Real>
constexpr ParzenKernels<Real> kTable{distances<Real>, expanded_distances<Real>, smallest<Real>,
                                     add_windows<Real>};

}  // namespace
}  // namespace eoc::densities

template <>
const eoc::densities::ParzenKernels<float>&
eoc::compiled_kernels<eoc::densities::ParzenKernels<float>, eoc::kTarget>() {
  return densities::kTable<float>;
}

template <>
const eoc::densities::ParzenKernels<double>&
eoc::compiled_kernels<eoc::densities::ParzenKernels<double>, eoc::kTarget>() {
  return densities::kTable<double>;
}
