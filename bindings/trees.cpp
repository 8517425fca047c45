#include "eoc/trees.hpp"

#include "answers.hpp"

namespace eoc::bindings {
namespace {

void add_tree(TreePool& pool, const Array<Index>& left, const Array<Index>& right,
              const Array<Index>& features, const Array<double>& thresholds,
              const Array<std::uint8_t>& missing_left, const Array<double>& values,
              const Array<ClassCode>& codes) {
  pool.add({as_span(left), as_span(right), as_span(features), as_span(thresholds),
            as_span(missing_left), as_matrix(values), as_span(codes)});
}

void add_grown(TreePool& pool, const Array<std::int32_t>& left, const Array<std::int32_t>& features,
               const Array<float>& thresholds) {
  pool.add_grown(as_span(left), as_span(features), as_span(thresholds));
}

py::array outputs(const TreePool& pool, const Array<float>& rows, bool probabilities) {
  const auto queries = as_matrix(rows);
  return member_outputs(pool, queries.rows, probabilities, queries);
}

Array<double> summed(const TreePool& pool, const Array<float>& rows,
                     const Array<double>& member_weights) {
  const auto queries = as_matrix(rows);
  return summed_outputs(pool, queries.rows, member_weights, queries);
}

}  // namespace

void register_trees(py::module_& module) {
  py::class_<TreePool>(module, "TreePool")
      .def(py::init<Index, Index>(), "n_features"_a, "n_classes"_a)
      .def("add", &add_tree, "left"_a, "right"_a, "features"_a, "thresholds"_a, "missing_left"_a,
           "values"_a, "codes"_a)
      .def("add_grown", &add_grown, "left"_a, "features"_a, "thresholds"_a)
      .def("outputs", &outputs, "rows"_a, "probabilities"_a)
      .def("summed", &summed, "rows"_a, "member_weights"_a);
}

}  // namespace eoc::bindings
