// NumPy arrays as the library's views, and back.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "eoc/checks.hpp"
#include "eoc/views.hpp"

namespace py = pybind11;

namespace eoc::bindings {

using namespace py::literals;

inline constexpr int kAligned = py::detail::npy_api::NPY_ARRAY_ALIGNED_;

// As an argument, an array that is contiguous, aligned and of this type is used in place. Any
// other that converts safely is copied.
template <class T>
using Array = py::array_t<T, py::array::c_style | kAligned>;

inline void require_dimensions(const py::array& array, Index expected) {
  require(array.ndim() == expected, "Expected an array of ", expected, " dimensions; got ",
          array.ndim(), ".");
}

template <class T>
std::span<const T> as_span(const Array<T>& array) {
  require_dimensions(array, 1);
  return {array.data(), static_cast<std::size_t>(array.size())};
}

// None becomes an empty span.
template <class T>
std::span<const T> as_span(const std::optional<Array<T>>& array) {
  return array ? as_span(*array) : std::span<const T>{};
}

template <class T>
MatrixView<const T> as_matrix(const Array<T>& array) {
  require_dimensions(array, 2);
  return {array.data(), array.shape(0), array.shape(1)};
}

template <class T>
MatrixView<T> as_mutable_matrix(Array<T>& array) {
  require_dimensions(array, 2);
  return {array.mutable_data(), array.shape(0), array.shape(1)};
}

inline StridedView as_strided(const py::array& array) {
  require_dimensions(array, 2);
  return {static_cast<const std::byte*>(array.data()),
          array.shape(0),
          array.shape(1),
          array.strides(0),
          array.strides(1),
          array.itemsize()};
}

template <class T>
bool holds(const py::array& array) {
  return array.dtype().equal(py::dtype::of<T>());
}

inline FeatureView as_features(const py::array& array) {
  require(holds<float>(array) || holds<double>(array), "Features must be float32 or float64.");
  return {as_strided(array)};
}

inline ProbabilityView as_probabilities(const py::array& array) {
  require_dimensions(array, 3);
  require((holds<float>(array) || holds<double>(array)) && (array.flags() & py::array::c_style) &&
              (array.flags() & kAligned),
          "Probabilities must be a contiguous, aligned array of float32 or float64.");
  const auto cube = [&]<class Real>(const Real* data) -> ProbabilityView {
    return CubeView<const Real>{data, array.shape(0), array.shape(1), array.shape(2)};
  };
  return holds<float>(array) ? cube(static_cast<const float*>(array.data()))
                             : cube(static_cast<const double*>(array.data()));
}

// An uninitialised result array, refused if it cannot fit in memory.
template <class T, class... Extents>
Array<T> new_array(Extents... extents) {
  require_memory((static_cast<double>(extents) * ... * sizeof(T)), "The result");
  return Array<T>(std::vector<py::ssize_t>{static_cast<py::ssize_t>(extents)...});
}

// Hands a vector's memory to NumPy, as a 1-D array unless a shape is given.
template <class T, class Allocator>
Array<T> to_array(std::vector<T, Allocator> values, std::vector<py::ssize_t> shape = {}) {
  using Vector = std::vector<T, Allocator>;
  if (shape.empty()) shape.push_back(std::ssize(values));
  auto* owned = new Vector(std::move(values));
  const py::capsule owner(owned, [](void* p) { delete static_cast<Vector*>(p); });
  return Array<T>(shape, owned->data(), owner);
}

// `work` must touch no Python object: take views first.
template <class Work>
auto without_gil(Work&& work) {
  const py::gil_scoped_release released;
  return work();
}

}  // namespace eoc::bindings
