#include <numeric>

#include "arrays.hpp"
#include "eoc/encoding.hpp"
#include "eoc/scores.hpp"

namespace eoc::bindings {
namespace {

const std::byte* contiguous_items(const py::array& items) {
  require_dimensions(items, 1);
  require(items.flags() & py::array::c_style, "Labels must be contiguous.");
  return static_cast<const std::byte*>(items.data());
}

// A vector is read as one column.
StridedView as_labels(const py::array& labels) {
  if (labels.ndim() != 1) return as_strided(labels);
  return {static_cast<const std::byte*>(labels.data()),
          labels.size(),
          1,
          labels.strides(0),
          0,
          labels.itemsize()};
}

LabelKeys as_keys(const py::array& keys, std::span<const ClassCode> codes) {
  const char kind = keys.dtype().kind();
  return {contiguous_items(keys), codes, kind == 'i' || kind == 'u' || kind == 'b'};
}

// The code of each class, if the labels equal the classes exactly when their bytes do.
std::optional<std::vector<ClassCode>> plain_codes(const py::array& labels,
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

std::pair<Array<ClassCode>, std::vector<Index>> encode_with(const py::array& labels,
                                                            LabelKeys keys) {
  const StridedView view = as_labels(labels);
  auto codes = labels.ndim() == 1 ? new_array<ClassCode>(view.rows)
                                  : new_array<ClassCode>(view.rows, view.cols);
  const MatrixView<ClassCode> out{codes.mutable_data(), view.rows, view.cols};
  auto unknown = without_gil([&] { return encode_labels(view, keys, out); });
  return {std::move(codes), std::move(unknown)};
}

std::pair<Array<ClassCode>, Array<Index>> encode(const py::array& labels, const py::array& keys,
                                                 const Array<ClassCode>& key_codes) {
  require(keys.dtype().equal(labels.dtype()) && keys.size() == key_codes.size(),
          "Keys must have the labels' type, and one code each.");
  auto [codes, unknown] = encode_with(labels, as_keys(keys, as_span(key_codes)));
  return {codes, to_array(std::move(unknown))};
}

std::optional<Array<ClassCode>> encode_plain(const py::array& labels, const py::array& classes) {
  const auto positions = plain_codes(labels, classes);
  if (!positions) return std::nullopt;
  auto [codes, unknown] = encode_with(labels, as_keys(classes, *positions));
  return unknown.empty() ? std::optional(std::move(codes)) : std::nullopt;
}

Array<Index> first_occurrences(const py::array& labels) {
  return to_array(encode_with(labels, {}).second);
}

std::optional<py::array> decode(const py::array& codes, const py::array& classes) {
  constexpr int kHasObjects = 1;
  if (!holds<ClassCode>(codes) || !(codes.flags() & kAligned) ||
      !(codes.flags() & classes.flags() & py::array::c_style) ||
      (classes.dtype().flags() & kHasObjects)) {
    return std::nullopt;
  }
  const VoteView view{static_cast<const ClassCode*>(codes.data()), 1, codes.size()};
  const MatrixView<const std::byte> items{contiguous_items(classes), classes.size(),
                                          classes.itemsize()};
  py::array labels(classes.dtype(), std::vector(codes.shape(), codes.shape() + codes.ndim()));
  auto* out = static_cast<std::byte*>(labels.mutable_data());
  without_gil([&] { decode_labels(view, items, out); });
  return labels;
}

}  // namespace

void register_outputs(py::module_& module) {
  module.def("encode_labels", &encode, "labels"_a, "keys"_a, "key_codes"_a);
  module.def("encode_plain_labels", &encode_plain, "labels"_a, "classes"_a,
             "Each label's position in `classes`; None unless all are found, byte for byte.");
  module.def("first_occurrences", &first_occurrences, "labels"_a);
  module.attr("SUM_TOLERANCE") = kSumTolerance;
  module.def("decode_labels", &decode, "codes"_a, "classes"_a,
             "None unless the codes are uint16 and the classes can be copied as bytes.");
  module.def(
      "find_improper_probabilities",
      [](const py::array& probabilities, double tolerance) {
        const auto view = as_probabilities(probabilities);
        return without_gil([&] { return find_improper_probabilities(view, tolerance); });
      },
      "probabilities"_a, "tolerance"_a);
  module.def(
      "most_probable_classes",
      [](const py::array& probabilities) {
        const auto view = as_probabilities(probabilities);
        auto votes = new_array<ClassCode>(probabilities.shape(0), probabilities.shape(1));
        const auto out = as_mutable_matrix(votes);
        without_gil([&] { most_probable_classes(view, out); });
        return votes;
      },
      "probabilities"_a);
  module.def(
      "normalize_scores",
      [](Array<double> scores) {
        const auto view = as_mutable_matrix(scores);
        without_gil([&] { normalize_rows(view); });
        return scores;
      },
      "scores"_a, "Non-negative scores to probabilities with exact ties, in place if possible.");
}

}  // namespace eoc::bindings
