#include "eoc/forests.hpp"

#include "arrays.hpp"

namespace eoc::bindings {
namespace {

using TreeArrays = std::tuple<Array<std::int32_t>, Array<std::int32_t>, Array<float>>;

// Each forest's trees, each forest's gains, and the fractions of the votes on the rows asked for.
auto grow(const Array<float>& rows, const Array<ClassCode>& labels,
          const std::optional<Array<double>>& weights, const Array<std::int32_t>& groups,
          Index n_classes, Index n_teams, const std::vector<Index>& split_features, Index max_rows,
          std::uint64_t seed, const Array<Index>& asked) {
  const ForestRows training{as_matrix(rows), as_span(labels), as_span(weights), as_span(groups),
                            n_classes};
  const auto positions = as_span(asked);
  auto shares = new_array<float>(asked.size(), split_features.size(), n_classes);
  const CubeView<float> unseen{shares.mutable_data(), shares.shape(0), shares.shape(1), n_classes};
  auto forests = without_gil([&] {
    return grow_forests(training, {n_teams, split_features, max_rows, seed}, positions, unseen);
  });
  std::vector<std::vector<TreeArrays>> trees;
  std::vector<Array<double>> gains;
  for (Forest& forest : forests) {
    gains.push_back(to_array(std::move(forest.gains)));
    trees.emplace_back();
    for (GrownTree& tree : forest.trees) {
      trees.back().emplace_back(to_array(std::move(tree.left)), to_array(std::move(tree.features)),
                                to_array(std::move(tree.thresholds)));
    }
  }
  return std::tuple(trees, gains, shares);
}

}  // namespace

void register_forests(py::module_& module) {
  module.attr("TREES_PER_TEAM") = kTreesPerTeam;
  module.def("grow_forests", &grow, "rows"_a, "labels"_a, "weights"_a, "groups"_a, "n_classes"_a,
             "n_teams"_a, "split_features"_a, "max_rows"_a, "seed"_a, "asked"_a);
}

}  // namespace eoc::bindings
