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

std::pair<Array<ClassCode>, Array<Index>> encode(const py::array& labels, const py::array& keys,
                                                 const Array<ClassCode>& key_codes) {
  require(keys.dtype().equal(labels.dtype()) && keys.size() == key_codes.size(),
          "Keys must have the labels' type, and one code each.");
  const StridedView view = as_strided(labels);
  const char kind = keys.dtype().kind();
  const LabelKeys known{contiguous_items(keys), as_span(key_codes),
                        kind == 'i' || kind == 'u' || kind == 'b'};
  auto codes = new_array<ClassCode>(view.rows, view.cols);
  const auto out = as_mutable_matrix(codes);
  return {codes, to_array(without_gil([&] { return encode_labels(view, known, out); }))};
}

py::array decode(const Array<ClassCode>& codes, const py::array& classes) {
  require(!classes.dtype().attr("hasobject").cast<bool>(), "Objects cannot be copied as bytes.");
  const VoteView view = as_matrix(codes);
  const MatrixView<const std::byte> items{contiguous_items(classes), classes.size(),
                                          classes.itemsize()};
  py::array labels(classes.dtype(), {view.rows, view.cols});
  auto* out = static_cast<std::byte*>(labels.mutable_data());
  without_gil([&] { decode_labels(view, items, out); });
  return labels;
}

}  // namespace

void register_outputs(py::module_& module) {
  module.def("encode_labels", &encode, "labels"_a, "keys"_a, "key_codes"_a);
  module.def("decode_labels", &decode, "codes"_a, "classes"_a);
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
