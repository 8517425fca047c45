// Arrays of users' labels, as the encoder reads them.
#pragma once

#include <numeric>

#include "arrays.hpp"
#include "eoc/encoding.hpp"

namespace eoc::bindings {

inline const std::byte* contiguous_items(const py::array& items) {
  require_dimensions(items, 1);
  require(items.flags() & py::array::c_style, "Labels must be contiguous.");
  return static_cast<const std::byte*>(items.data());
}

// A vector is read as one column.
inline StridedView as_labels(const py::array& labels) {
  if (labels.ndim() != 1) return as_strided(labels);
  return {static_cast<const std::byte*>(labels.data()),
          labels.size(),
          1,
          labels.strides(0),
          0,
          labels.itemsize()};
}

inline LabelKeys as_keys(const py::array& keys, std::span<const ClassCode> codes) {
  const char kind = keys.dtype().kind();
  return {contiguous_items(keys), codes, kind == 'i' || kind == 'u' || kind == 'b'};
}

// The code of each class, if the labels equal the classes exactly when their bytes do.
inline std::optional<std::vector<ClassCode>> plain_codes(const py::array& labels,
                                                         const py::array& classes) {
  const bool plain =
      std::string_view("iubUS").find(labels.dtype().kind()) != std::string_view::npos;
  if (!plain || !labels.dtype().equal(classes.dtype()) || labels.size() == 0 || labels.ndim() < 1 ||
      labels.ndim() > 2 || classes.size() > kMaxClasses ||
      !(classes.flags() & py::array::c_style)) {
    return std::nullopt;
  }
  std::vector<ClassCode> codes(classes.size());
  std::iota(codes.begin(), codes.end(), 0);
  return codes;
}

}  // namespace eoc::bindings
