#include "arrays.hpp"
#include "eoc/encoding.hpp"
#include "eoc/scores.hpp"

namespace eoc::bindings {
namespace {

std::pair<Array<ClassCode>, Array<Index>> encode(const py::array& labels, const py::array& keys,
                                                 const Array<ClassCode>& key_codes) {
  require_dimensions(keys, 1);
  require(keys.dtype().equal(labels.dtype()) && (keys.flags() & py::array::c_style) &&
              keys.size() == key_codes.size(),
          "Keys must be contiguous, and have the labels' type and one code each.");
  const char kind = keys.dtype().kind();
  const LabelKeys known{static_cast<const std::byte*>(keys.data()), as_span(key_codes),
                        kind == 'i' || kind == 'u' || kind == 'b'};
  const StridedView view = as_strided(labels);
  auto codes = new_array<ClassCode>(view.rows, view.cols);
  const auto out = as_mutable_matrix(codes);
  return {codes, to_array(without_gil([&] { return encode_labels(view, known, out); }))};
}

}  // namespace

void register_outputs(py::module_& module) {
  module.def("encode_labels", &encode, "labels"_a, "keys"_a, "key_codes"_a);
  module.attr("SUM_TOLERANCE") = kSumTolerance;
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
