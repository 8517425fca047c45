#include "eoc/feature_maps.hpp"

#include "arrays.hpp"

namespace eoc::bindings {

void register_feature_maps(py::module_& module) {
  module.def(
      "all_finite",
      [](const py::array& rows) {
        const auto view = as_features(rows);
        return without_gil([&] { return all_finite(view); });
      },
      "rows"_a);
  module.def(
      "multiply",
      [](const py::array& left, const Array<float>& right) {
        require(holds<float>(left), "Only float32 can be multiplied.");
        const auto a = as_strided(left);
        const auto b = as_matrix(right);
        auto result = new_array<float>(a.rows, b.cols);
        const auto out = as_mutable_matrix(result);
        without_gil([&] { multiply(a, b, out); });
        return result;
      },
      "left"_a, "right"_a);
  module.def(
      "whitening",
      [](const Array<double>& covariance) {
        const auto in = as_matrix(covariance);
        auto result = new_array<double>(in.rows, in.cols);
        const auto out = as_mutable_matrix(result);
        without_gil([&] { whitening(in, out); });
        return result;
      },
      "covariance"_a);
  module.def(
      "interpolate",
      [](const py::array& rows, const Array<double>& knots, const Array<double>& values) {
        const auto in = as_features(rows);
        const auto from = as_matrix(knots), to = as_matrix(values);
        auto result = new_array<float>(in.rows, in.cols);
        const auto out = as_mutable_matrix(result);
        without_gil([&] { interpolate(in, from, to, out); });
        return result;
      },
      "rows"_a, "knots"_a, "values"_a);
}

}  // namespace eoc::bindings
