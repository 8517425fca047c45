#include "kernels/gaussians.hpp"

#include "eoc/scores.hpp"
#include "kernels/simd_math.hpp"

namespace eoc::densities {
namespace {

using Doubles = Vec<double>;
constexpr int kWidth = kLanes<double>;
constexpr int kWide = kVectorRegisters / 8;

// sums[r] += the sum over steps of scalars[r] * vectors, as both move on by their strides.
template <int wide>
EOC_INLINE void add_products(Doubles (&sums)[kFactorBlock][wide], Index steps,
                             const double* scalars, Index scalar_stride, const double* vectors,
                             Index vector_stride) {
  for (Index j = 0; j < steps; ++j, scalars += scalar_stride, vectors += vector_stride) {
#pragma GCC unroll 4
    for (int r = 0; r < kFactorBlock; ++r) {
#pragma GCC unroll 4
      for (int v = 0; v < wide; ++v) {
        sums[r][v] = multiply_add(splat(scalars[r]), load(vectors + v * kWidth), sums[r][v]);
      }
    }
  }
}

EOC_INLINE Doubles deviation(const PackedGaussian& gaussian, const double* tile, Index j) {
  return load(tile + gaussian.columns[j] * kTileQueries) - gaussian.mean[j];
}

// Forward substitution, a block of rows at a time.
template <int wide>
void triangular_distances(const PackedGaussian& gaussian, const double* tile, double* solved,
                          double* distances) {
  Doubles totals[wide] = {};
  const double* factor = gaussian.factor;
  for (Index first = 0; first < gaussian.size; first += kFactorBlock) {
    Doubles z[kFactorBlock][wide];
#pragma GCC unroll 4
    for (int r = 0; r < kFactorBlock; ++r) {
#pragma GCC unroll 4
      for (int v = 0; v < wide; ++v) z[r][v] = deviation(gaussian, tile + v * kWidth, first + r);
    }
    add_products(z, first, factor, kFactorBlock, solved, wide * kWidth);
    factor += first * kFactorBlock;
#pragma GCC unroll 4
    for (int j = 0; j < kFactorBlock; ++j, factor += kFactorBlock) {
#pragma GCC unroll 4
      for (int v = 0; v < wide; ++v) {
        const Doubles value = z[j][v] * factor[j];
        store(solved + ((first + j) * wide + v) * kWidth, value);
        totals[v] = multiply_add(value, value, totals[v]);
#pragma GCC unroll 4
        for (int r = j + 1; r < kFactorBlock; ++r) {
          z[r][v] = multiply_add(splat(factor[r]), value, z[r][v]);
        }
      }
    }
  }
  for (int v = 0; v < wide; ++v) store(distances + v * kWidth, totals[v]);
}

template <int wide>
void low_rank_distances(const PackedGaussian& gaussian, const double* tile, double* deviations,
                        double* distances) {
  Doubles totals[wide] = {};
  for (Index j = 0; j < gaussian.size; ++j) {
#pragma GCC unroll 4
    for (int v = 0; v < wide; ++v) {
      const Doubles value = deviation(gaussian, tile + v * kWidth, j);
      store(deviations + (j * wide + v) * kWidth, value);
      totals[v] = multiply_add(value, value, totals[v]);
    }
  }
  for (Index first = 0; first < gaussian.rank; first += kFactorBlock) {
    Doubles z[kFactorBlock][wide] = {};
    add_products(z, gaussian.size, gaussian.factor + first * gaussian.size, kFactorBlock,
                 deviations, wide * kWidth);
#pragma GCC unroll 4
    for (int r = 0; r < kFactorBlock; ++r) {
#pragma GCC unroll 4
      for (int v = 0; v < wide; ++v) totals[v] = multiply_add(-z[r][v], z[r][v], totals[v]);
    }
  }
  for (int v = 0; v < wide; ++v) store(distances + v * kWidth, totals[v] / gaussian.ridge);
}

template <int wide = kWide>
void distances(const PackedGaussian& gaussian, const double* tile, Index count, double* scratch,
               double* out) {
  const auto run = gaussian.triangular ? triangular_distances<wide> : low_rank_distances<wide>;
  Index first = 0;
  for (; count - first > (wide - 1) * kWidth; first += wide * kWidth) {
    run(gaussian, tile + first, scratch, out + first);
  }
  if constexpr (wide > 1) {
    if (first < count)
      distances<wide / 2>(gaussian, tile + first, count - first, scratch, out + first);
  }
}

EOC_INLINE Doubles best_score(const double* scores, Index n_classes) {
  Doubles best = load(scores);
  for (Index c = 1; c < n_classes; ++c) best = max(best, load(scores + c * kTileQueries));
  return best;
}

void normalize(double* tile, Index n_classes, Index count) {
  for (double* scores = tile; scores < tile + count; scores += kWidth) {
    const Doubles best = best_score(scores, n_classes);
    const Doubles tied = lowest_tied(best);
    Doubles total{};
    for (Index at = 0; at < n_classes * kTileQueries; at += kTileQueries) {
      const Doubles score = load(scores + at);
      // Dividing anything smaller would give slow subnormal numbers.
      const Doubles share = score - best < -690.0 ? Doubles{} : exp(score - best);
      const Doubles kept = score >= tied ? splat(1.0) : share;
      store(scores + at, kept);
      total += kept;
    }
    const Doubles scale = 1.0 / total;
    for (Index at = 0; at < n_classes * kTileQueries; at += kTileQueries) {
      store(scores + at, load(scores + at) * scale);
    }
  }
}

void winners(const double* scores, Index n_classes, Index count, ClassCode* out) {
  for (Index first = 0; first < count; first += kWidth) {
    const Doubles tied = lowest_tied(best_score(scores + first, n_classes));
    Vec<std::int64_t> winner{};
    for (std::int64_t c = n_classes - 1; c >= 0; --c) {
      winner = load(scores + first + c * kTileQueries) >= tied ? splat(c) : winner;
    }
    store(out + first, __builtin_convertvector(winner, Vec<ClassCode, kWidth>));
  }
}

template <int wide>
EOC_INLINE void add_scatter_block(MatrixView<const double> rows, Index i, Index j,
                                  double* scatter) {
  Doubles sums[kFactorBlock][wide] = {};
  add_products(sums, rows.rows, rows.data + i, rows.cols, rows.data + j, rows.cols);
#pragma GCC unroll 4
  for (int r = 0; r < kFactorBlock; ++r) {
#pragma GCC unroll 4
    for (int v = 0; v < wide; ++v) {
      double* cells = scatter + (i + r) * rows.cols + j + v * kWidth;
      store(cells, load(cells) + sums[r][v]);
    }
  }
}

void add_scatter(MatrixView<const double> rows, double* scatter) {
  for (Index i = 0; i < rows.cols; i += kFactorBlock) {
    const Index end = round_up(i + kFactorBlock, kWidth);
    Index j = 0;
    for (; j + kWide * kWidth <= end; j += kWide * kWidth) {
      add_scatter_block<kWide>(rows, i, j, scatter);
    }
    for (; j < end; j += kWidth) add_scatter_block<1>(rows, i, j, scatter);
  }
}

constexpr GaussianKernels kTable{distances<>, normalize, winners, add_scatter};

}  // namespace
}  // namespace eoc::densities

template <>
const eoc::densities::GaussianKernels&
eoc::compiled_kernels<eoc::densities::GaussianKernels, eoc::kTarget>() {
  return densities::kTable;
}
