#include "answers.hpp"
#include "eoc/densities/parzen.hpp"
#include "eoc/densities/qdc.hpp"

namespace eoc::bindings {
namespace {

using namespace densities;
using DensityGroups = std::optional<Array<std::int32_t>>;
using Weights = std::optional<Array<double>>;

std::vector<Subspace> as_subspaces(const std::vector<Array<Index>>& arrays) {
  std::vector<Subspace> subspaces;
  for (const auto& array : arrays) {
    const auto features = as_span(array);
    subspaces.emplace_back(features.begin(), features.end());
  }
  return subspaces;
}

template <class Pool, class... Settings>
Pool make_density_pool(const py::array& rows, const Array<ClassCode>& codes, const Weights& weights,
                       Index n_classes, const std::vector<Array<Index>>& features,
                       Settings... settings) {
  const TrainingSet training{as_features(rows), as_span(codes), as_span(weights), n_classes};
  const auto subspaces = as_subspaces(features);
  return without_gil([&] { return Pool(training, subspaces, settings...); });
}

// Bandwidths are a Parzen pool's only further argument.
template <class Pool, class... Bandwidths>
py::array density_outputs(const Pool& pool, const py::array& rows, bool probabilities,
                          const DensityGroups& groups, const DensityGroups& training_groups,
                          const Bandwidths&... bandwidths) {
  const Queries queries{as_features(rows), as_span(groups), as_span(training_groups)};
  return member_outputs(pool, queries.rows.rows, probabilities, queries, as_span(bandwidths)...);
}

template <class Pool, class... Bandwidths>
Array<double> density_sums(const Pool& pool, const py::array& rows,
                           const Array<double>& member_weights, const Bandwidths&... bandwidths) {
  const Queries queries{as_features(rows)};
  return summed_outputs(pool, queries.rows.rows, member_weights, queries, as_span(bandwidths)...);
}

Array<double> choose_bandwidths(const ParzenPool& pool, const py::array& rows,
                                const Array<ClassCode>& codes, const Array<double>& weights,
                                const DensityGroups& groups, const DensityGroups& training_groups) {
  const Queries probes{as_features(rows), as_span(groups), as_span(training_groups)};
  const auto labels = as_span(codes);
  const auto probe_weights = as_span(weights);
  return to_array(
      without_gil([&] { return pool.choose_bandwidths(probes, labels, probe_weights); }));
}

}  // namespace

void register_densities(py::module_& module) {
  py::class_<QdcPool>(module, "QdcPool")
      .def(py::init(&make_density_pool<QdcPool, double>), "rows"_a, "codes"_a, "weights"_a,
           "n_classes"_a, "subspaces"_a, "regularization"_a, py::keep_alive<1, 2>())
      .def("outputs", &density_outputs<QdcPool>, "rows"_a, "probabilities"_a, "groups"_a,
           "training_groups"_a)
      .def("summed", &density_sums<QdcPool>, "rows"_a, "member_weights"_a);

  py::class_<ParzenPool>(module, "ParzenPool")
      .def(py::init(&make_density_pool<ParzenPool>), "rows"_a, "codes"_a, "weights"_a,
           "n_classes"_a, "subspaces"_a)
      .def("choose_bandwidths", &choose_bandwidths, "rows"_a, "codes"_a, "weights"_a, "groups"_a,
           "training_groups"_a)
      .def("outputs", &density_outputs<ParzenPool, Array<double>>, "rows"_a, "probabilities"_a,
           "groups"_a, "training_groups"_a, "bandwidths"_a)
      .def("summed", &density_sums<ParzenPool, Array<double>>, "rows"_a, "member_weights"_a,
           "bandwidths"_a);
}

}  // namespace eoc::bindings
