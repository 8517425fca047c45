#include "eoc/neighbors.hpp"

#include "arrays.hpp"
#include "eoc/vote_search.hpp"

namespace eoc::bindings {
namespace {

using Groups = std::optional<std::pair<Array<std::int32_t>, Array<std::int32_t>>>;

LeftOutGroups as_left_out(const Groups& groups) {
  return groups ? LeftOutGroups{as_span(groups->first), as_span(groups->second)} : LeftOutGroups{};
}

std::unique_ptr<NeighborPool> make_pool(const py::array& rows, const Array<ClassCode>& labels,
                                        const std::optional<Array<double>>& weights,
                                        Index n_classes, const std::vector<Array<Index>>& features,
                                        const std::vector<Index>& n_neighbors,
                                        const std::vector<bool>& distance_weighted) {
  require(features.size() == n_neighbors.size() && features.size() == distance_weighted.size(),
          "Each member needs its features, its k and its weighting.");
  std::vector<NeighborMember> members;
  for (std::size_t m = 0; m < features.size(); ++m) {
    const auto columns = as_span(features[m]);
    members.push_back({{columns.begin(), columns.end()}, n_neighbors[m], distance_weighted[m]});
  }
  const auto view = as_features(rows);
  const auto codes = as_span(labels);
  const auto row_weights = as_span(weights);
  return without_gil([&] {
    return std::make_unique<NeighborPool>(view, codes, row_weights, n_classes, std::move(members));
  });
}

Array<ClassCode> votes(const NeighborPool& pool, const py::array& queries, const Groups& groups) {
  const auto view = as_features(queries);
  const auto left_out = as_left_out(groups);
  auto result = new_array<ClassCode>(view.rows, pool.n_members());
  const auto out = as_mutable_matrix(result);
  without_gil([&] { pool.vote(view, left_out, out); });
  return result;
}

template <class Real>
Array<Real> probabilities(const NeighborPool& pool, const py::array& queries,
                          const Groups& groups) {
  const auto view = as_features(queries);
  const auto left_out = as_left_out(groups);
  auto result = new_array<Real>(view.rows, pool.n_members(), pool.n_classes());
  const CubeView<Real> out{result.mutable_data(), view.rows, pool.n_members(), pool.n_classes()};
  without_gil([&] { pool.probabilities(view, left_out, out); });
  return result;
}

Array<double> mean_probabilities(const NeighborPool& pool, const py::array& queries,
                                 const Groups& groups, const Array<double>& member_weights) {
  const auto view = as_features(queries);
  const auto left_out = as_left_out(groups);
  const auto weights = as_span(member_weights);
  auto result = new_array<double>(view.rows, pool.n_classes());
  const auto out = as_mutable_matrix(result);
  without_gil([&] { pool.mean_probabilities(view, left_out, weights, out); });
  return result;
}

std::unique_ptr<NeighborSearch> make_search(const py::array& rows, Index n_neighbors) {
  const auto view = as_features(rows);
  return without_gil([&] { return std::make_unique<NeighborSearch>(view, n_neighbors); });
}

using Neighbors = std::pair<Array<double>, Array<std::int64_t>>;

template <class Search, class Queries>
Neighbors find(const Search& search, Queries queries, Index k, const Groups& groups) {
  const auto left_out = as_left_out(groups);
  auto distances = new_array<double>(queries.rows, k);
  auto rows = new_array<std::int64_t>(queries.rows, k);
  const auto distances_out = as_mutable_matrix(distances);
  const auto rows_out = as_mutable_matrix(rows);
  without_gil([&] { search.find(queries, left_out, rows_out, distances_out); });
  return {distances, rows};
}

Neighbors find_rows(const NeighborSearch& search, const py::array& queries, const Groups& groups) {
  return find(search, as_features(queries), search.k(), groups);
}

VoteSearch make_vote_search(const Array<ClassCode>& votes) { return VoteSearch(as_matrix(votes)); }

Neighbors find_votes(const VoteSearch& search, const Array<ClassCode>& queries, Index n_neighbors,
                     const Groups& groups) {
  return find(search, as_matrix(queries), n_neighbors, groups);
}

}  // namespace

void register_neighbors(py::module_& module) {
  module.def("use_neighbor_engine", &use_neighbor_engine, "name"_a);
  py::class_<NeighborSearch>(module, "NeighborSearch")
      .def(py::init(&make_search), py::keep_alive<1, 2>(), "rows"_a, "n_neighbors"_a)
      .def_property_readonly("n_neighbors", &NeighborSearch::k)
      .def("last_engine", &NeighborSearch::last_engine)
      .def("find", &find_rows, "queries"_a, "groups"_a);
  py::class_<VoteSearch>(module, "VoteSearch")
      .def(py::init(&make_vote_search), "votes"_a)
      .def("find", &find_votes, "queries"_a, "n_neighbors"_a, "groups"_a)
      .def_readonly_static("MAX_MEMBERS", &VoteSearch::kMaxMembers);
  py::class_<NeighborPool>(module, "NeighborPool")
      .def(py::init(&make_pool), py::keep_alive<1, 2>(), "rows"_a, "labels"_a, "weights"_a,
           "n_classes"_a, "features"_a, "n_neighbors"_a, "distance_weighted"_a)
      .def("last_engines", &NeighborPool::last_engines)
      .def("votes", &votes, "queries"_a, "groups"_a)
      .def("probabilities", &probabilities<double>, "queries"_a, "groups"_a)
      .def("probabilities32", &probabilities<float>, "queries"_a, "groups"_a)
      .def("mean_probabilities", &mean_probabilities, "queries"_a, "groups"_a, "member_weights"_a);
}

}  // namespace eoc::bindings
