#include "kernels/laplace.hpp"

#include "kernels/simd.hpp"

namespace eoc {
namespace {

using Floats = Vec<float>;
using Bits = Vec<std::uint32_t>;
constexpr int kWidth = kLanes<float>;

enum class Term { absolute, squared, mismatch };

template <Term term>
EOC_INLINE Floats scaled_term(Floats stored, float query, Floats scale) {
  if constexpr (term == Term::mismatch) return stored != query ? scale : Floats{};
  const Floats difference = stored - query;
  if constexpr (term == Term::squared) return scale * (difference * difference);
  return scale * Floats(Bits(difference) & 0x7fffffff);
}

// exp(-x) for x >= 0, in unfused arithmetic. It stops at exp(-30): smaller values would bring
// subnormal numbers, which are very slow, into the Cholesky factor.
EOC_INLINE Floats decay(Floats x) {
  constexpr float rounding_shift = 0x1.8p23f;
  x = min(x, splat(30.0f));
  const Floats shifted = rounding_shift - x * 0x1.715476p0f;
  const Floats twos = shifted - rounding_shift;
  const Floats r = (-x - twos * 0x1.62e4p-1f) - twos * 0x1.7f7d1cp-20f;
  Floats series = splat(1.0f / 720);
  constexpr float factorials[] = {120, 24, 6, 2, 1, 1};
#pragma GCC unroll 6
  for (const float factorial : factorials) series = series * r + 1 / factorial;
  return Floats(Bits(series) + (Bits(shifted) << 23));
}

EOC_INLINE Floats square_root(Floats x) {
  float lanes[kWidth];
  store(lanes, x);
  for (float& lane : lanes) lane = __builtin_sqrtf(lane);
  return load(lanes);
}

// The first feature of the stored rows from `row` on.
EOC_INLINE const float* stored_at(const LaplaceKernel& kernel, Index row) {
  const Index lane = row % kLaplacePanelRows;
  return kernel.panels + (row - lane) * kernel.n_features + lane;
}

template <Term term>
EOC_INLINE void add_terms(const LaplaceKernel& kernel, const float* stored,
                          const float* const* queries, Index begin, Index end, Floats* sums) {
  for (Index f = begin; f < end; ++f) {
    const Floats values = load(stored + f * kLaplacePanelRows), weight = splat(kernel.weights[f]);
#pragma GCC unroll 4
    for (int q = 0; q < kLaplaceTileRows; ++q)
      sums[q] += scaled_term<term>(values, queries[q][f], weight);
  }
}

template <Term term>
void tile_of(const LaplaceKernel& kernel, MatrixView<const float> queries, float* out) {
  const float* starts[kLaplaceTileRows];
  for (Index q = 0; q < kLaplaceTileRows; ++q) starts[q] = queries.row(min(q, queries.rows - 1));
  const Index padded = kernel.padded_rows();
  for (Index row = 0; row < padded; row += kWidth) {
    const float* stored = stored_at(kernel, row);
    Floats sums[kLaplaceTileRows] = {};
    add_terms<term>(kernel, stored, starts, 0, kernel.n_numbers, sums);
    add_terms<Term::mismatch>(kernel, stored, starts, kernel.n_numbers, kernel.n_features, sums);
#pragma GCC unroll 4
    for (int q = 0; q < kLaplaceTileRows; ++q)
      store(out + q * padded + row, decay(term == Term::squared ? square_root(sums[q]) : sums[q]));
  }
}

void tile(const LaplaceKernel& kernel, MatrixView<const float> queries, float* out) {
  (kernel.euclidean ? tile_of<Term::squared> : tile_of<Term::absolute>)(kernel, queries, out);
}

// The outputs that share one pass over a tile. Their sums fill half of the registers.
constexpr int kOutputs = kVectorRegisters / 2 / kLaplaceTileRows;

// Every target keeps one partial sum for each lane of a panel, and so rounds alike.
void multiply(const float* tile, MatrixView<const float> coefficients, MatrixView<double> out) {
  const Index length = coefficients.cols;
  for (Index first = 0; first < out.cols; first += kOutputs) {
    const float* starts[kOutputs];
    for (Index c = 0; c < kOutputs; ++c) starts[c] = coefficients.row(min(first + c, out.cols - 1));
    float lanes[kLaplaceTileRows][kOutputs][kLaplacePanelRows];
    for (Index lane = 0; lane < kLaplacePanelRows; lane += kWidth) {
      Floats sums[kLaplaceTileRows][kOutputs] = {};
      for (Index i = lane; i < length; i += kLaplacePanelRows) {
#pragma GCC unroll 4
        for (int q = 0; q < kLaplaceTileRows; ++q) {
#pragma GCC unroll 4
          for (int c = 0; c < kOutputs; ++c)
            sums[q][c] += load(tile + q * length + i) * load(starts[c] + i);
        }
      }
#pragma GCC unroll 4
      for (int q = 0; q < kLaplaceTileRows; ++q) {
#pragma GCC unroll 4
        for (int c = 0; c < kOutputs; ++c) store(lanes[q][c] + lane, sums[q][c]);
      }
    }
    for (Index q = 0; q < out.rows; ++q) {
      for (Index c = 0; c < min(Index{kOutputs}, out.cols - first); ++c) {
        double total = 0;
        for (const float sum : lanes[q][c]) total += sum;
        out(q, first + c) = total;
      }
    }
  }
}

template <Term term>
EOC_INLINE void add_factored(const float* stored, const float* query, Floats factors, Index begin,
                             Index end, float* sums) {
  for (Index f = begin; f < end; ++f) {
    const Index at = f * kLaplacePanelRows;
    store(sums + at, load(sums + at) + scaled_term<term>(load(stored + at), query[f], factors));
  }
}

void add_feature_terms(const LaplaceKernel& kernel, const float* query, const float* factors,
                       float* sums) {
  for (Index row = 0; row < kernel.padded_rows(); row += kWidth) {
    const float* stored = stored_at(kernel, row);
    const Floats scale = load(factors + row);
    float* lanes = sums + row % kLaplacePanelRows;
    if (kernel.euclidean) {
      add_factored<Term::squared>(stored, query, scale, 0, kernel.n_numbers, lanes);
    } else {
      add_factored<Term::absolute>(stored, query, scale, 0, kernel.n_numbers, lanes);
    }
    add_factored<Term::mismatch>(stored, query, scale, kernel.n_numbers, kernel.n_features, lanes);
  }
}

}  // namespace

template <>
const LaplaceKernels& compiled_kernels<LaplaceKernels, kTarget>() {
  static constexpr LaplaceKernels table{tile, multiply, add_feature_terms};
  return table;
}

}  // namespace eoc
