#include "eoc/laplace.hpp"

#include <tuple>

#include "arrays.hpp"

namespace eoc::bindings {
namespace {

// The features' weights, how many of them are numbers, and whether the distance is Euclidean.
using Metric = std::tuple<Array<float>, Index, bool>;

LaplaceKernel as_kernel(const Metric& metric, const Array<float>& panels, Index n_rows) {
  const auto weights = as_span(std::get<0>(metric));
  require_dimensions(panels, 3);
  require(n_rows >= 0 && panels.shape(0) == ceil_div(n_rows, kLaplacePanelRows) &&
              panels.shape(1) == std::ssize(weights) && panels.shape(2) == kLaplacePanelRows,
          "The stored rows do not match the kernel's features.");
  return {panels.data(),      n_rows, weights.data(), std::ssize(weights), std::get<1>(metric),
          std::get<2>(metric)};
}

}  // namespace

void register_laplace(py::module_& module) {
  module.attr("LAPLACE_PANEL_ROWS") = kLaplacePanelRows;
  module.def(
      "laplace_matrix",
      [](const Metric& metric, const Array<float>& queries, const Array<float>& panels,
         Index n_rows) {
        const auto kernel = as_kernel(metric, panels, n_rows);
        const auto in = as_matrix(queries);
        auto result = new_array<float>(in.rows, n_rows);
        const auto out = as_mutable_matrix(result);
        without_gil([&] { laplace_matrix(kernel, in, out); });
        return result;
      },
      "metric"_a, "queries"_a, "panels"_a, "n_rows"_a);
  module.def(
      "laplace_sums",
      [](const Metric& metric, const Array<float>& queries, const Array<float>& panels,
         const Array<float>& coefficients) {
        const auto in = as_matrix(queries), factors = as_matrix(coefficients);
        const auto kernel = as_kernel(metric, panels, factors.cols);
        auto result = new_array<double>(in.rows, factors.rows);
        const auto out = as_mutable_matrix(result);
        without_gil([&] { laplace_sums(kernel, in, factors, out); });
        return result;
      },
      "metric"_a, "queries"_a, "panels"_a, "coefficients"_a);
  module.def(
      "laplace_feature_sums",
      [](const Metric& metric, const Array<float>& queries, const Array<float>& panels,
         const Array<float>& factors) {
        const auto in = as_matrix(queries), pairs = as_matrix(factors);
        const auto kernel = as_kernel(metric, panels, pairs.cols);
        auto result = new_array<double>(kernel.n_features);
        double* out = result.mutable_data();
        without_gil([&] { laplace_feature_sums(kernel, in, pairs, out); });
        return result;
      },
      "metric"_a, "queries"_a, "panels"_a, "factors"_a);
}

}  // namespace eoc::bindings
