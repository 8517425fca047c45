#include "eoc/trees.hpp"

#include "answers.hpp"
#include "eoc/additive_trees.hpp"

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

using Integers = Array<std::int32_t>;

AdditiveTrees make_additive(Index n_features, const Array<double>& base,
                            const Integers& split_counts, const Integers& tree_outputs,
                            const Integers& features, const Array<double>& thresholds,
                            const Integers& children, const Array<std::uint8_t>& missing_left,
                            const Array<std::uint8_t>& zero_missing, const Integers& level_counts,
                            const Integers& levels, const Array<double>& values) {
  return AdditiveTrees({n_features, as_span(base), as_span(split_counts), as_span(tree_outputs),
                        as_span(features), as_span(thresholds), as_matrix(children),
                        as_span(missing_left), as_span(zero_missing), as_span(level_counts),
                        as_span(levels), as_matrix(values)});
}

// A matrix of float32 or float64, or SciPy's compressed sparse rows. It keeps their arrays alive.
struct Queries {
  explicit Queries(const py::object& X) {
    if (py::isinstance<py::array>(X)) {
      view = as_features(X);
    } else {
      starts = X.attr("indptr").cast<Array<Index>>();
      features = X.attr("indices").cast<Array<Index>>();
      values = X.attr("data").cast<Array<double>>();
      const auto [rows, cols] = X.attr("shape").cast<std::pair<Index, Index>>();
      view = SparseRows{rows, cols, as_span(starts), as_span(features), as_span(values)};
    }
    n_rows = std::visit([](const auto& table) { return table.rows; }, view);
  }

  std::optional<Array<Index>> starts, features;
  std::optional<Array<double>> values;
  TreeQueries view;
  Index n_rows;
};

Array<double> raw_scores(const AdditiveTrees& trees, const py::object& rows) {
  const Queries queries(rows);
  auto scores = new_array<double>(queries.n_rows, trees.n_outputs());
  const auto view = as_mutable_matrix(scores);
  without_gil([&] { trees.predict(queries.view, view); });
  return scores;
}

Integers leaves(const AdditiveTrees& trees, const py::object& rows) {
  const Queries queries(rows);
  auto found = new_array<std::int32_t>(trees.n_trees(), queries.n_rows);
  const auto view = as_mutable_matrix(found);
  without_gil([&] { trees.find_leaves(queries.view, view); });
  return found;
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
  py::class_<AdditiveTrees>(module, "AdditiveTrees")
      .def(py::init(&make_additive), "n_features"_a, "base"_a, "split_counts"_a, "tree_outputs"_a,
           "features"_a, "thresholds"_a, "children"_a, "missing_left"_a, "zero_missing"_a,
           "level_counts"_a, "levels"_a, "values"_a)
      .def("raw_scores", &raw_scores, "rows"_a)
      .def("leaves", &leaves, "rows"_a);
}

}  // namespace eoc::bindings
