#include "kernels/laplace.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"

namespace eoc {
namespace {

constexpr Index kQueriesPerTask = 64;

void check_queries(const LaplaceKernel& kernel, MatrixView<const float> queries) {
  require(queries.cols == kernel.n_features, "The kernel has ", kernel.n_features,
          " features; the queries have ", queries.cols, ".");
  require(0 <= kernel.n_numbers && kernel.n_numbers <= kernel.n_features,
          "The kernel has more numbers than features.");
}

// Calls use(first query, number of queries, their padded rows of kernel values) for every tile.
template <class Use>
void for_each_tile(const LaplaceKernel& kernel, MatrixView<const float> queries, Use&& use) {
  check_queries(kernel, queries);
  const auto tile = kernels<LaplaceKernels>().tile;
  const Index padded = kernel.padded_rows();
  parallel_ranges(queries.rows, kQueriesPerTask, [&](Index begin, Index end, int) {
    std::vector<float> values(kLaplaceTileRows * padded);
    for (Index first = begin; first < end; first += kLaplaceTileRows) {
      const Index count = std::min(kLaplaceTileRows, end - first);
      tile(kernel, {queries.row(first), count, queries.cols}, values.data());
      use(first, count, values.data());
    }
  });
}

}  // namespace

void laplace_matrix(const LaplaceKernel& kernel, MatrixView<const float> queries,
                    MatrixView<float> out) {
  require(out.rows == queries.rows && out.cols == kernel.n_rows, "The result has a wrong shape.");
  for_each_tile(kernel, queries, [&](Index first, Index count, const float* tile) {
    for (Index q = 0; q < count; ++q)
      std::copy_n(tile + q * kernel.padded_rows(), out.cols, out.row(first + q));
  });
}

void laplace_sums(const LaplaceKernel& kernel, MatrixView<const float> queries,
                  MatrixView<const float> coefficients, MatrixView<double> out) {
  require(coefficients.cols == kernel.padded_rows(), "Each stored row needs a coefficient.");
  require(out.rows == queries.rows && out.cols == coefficients.rows,
          "The result has a wrong shape.");
  const auto multiply = kernels<LaplaceKernels>().multiply;
  for_each_tile(kernel, queries, [&](Index first, Index count, const float* tile) {
    multiply(tile, coefficients, {out.row(first), count, out.cols});
  });
}

void laplace_feature_sums(const LaplaceKernel& kernel, MatrixView<const float> queries,
                          MatrixView<const float> factors, double* out) {
  check_queries(kernel, queries);
  require(factors.rows == queries.rows && factors.cols == kernel.n_rows,
          "Each pair of rows needs a factor.");
  const auto add_terms = kernels<LaplaceKernels>().add_feature_terms;
  std::vector<float> padded(kernel.padded_rows()), sums(kernel.n_features * kLaplacePanelRows);
  for (Index query = 0; query < queries.rows; ++query) {
    std::copy_n(factors.row(query), factors.cols, padded.begin());
    add_terms(kernel, queries.row(query), padded.data(), sums.data());
  }
  for (Index f = 0; f < kernel.n_features; ++f) {
    const auto lanes = sums.begin() + f * kLaplacePanelRows;
    out[f] = std::accumulate(lanes, lanes + kLaplacePanelRows, 0.0);
  }
}

}  // namespace eoc
