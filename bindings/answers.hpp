// A pool's answers as new arrays. `inputs` are the arguments of its predict.
#pragma once

#include "arrays.hpp"
#include "eoc/answers.hpp"

namespace eoc::bindings {

template <class Pool, class... Inputs>
py::array member_outputs(const Pool& pool, Index n_queries, bool probabilities,
                         const Inputs&... inputs) {
  if (!probabilities) {
    auto votes = new_array<ClassCode>(n_queries, pool.n_members());
    const auto answers = Answers::votes(as_mutable_matrix(votes));
    without_gil([&] { pool.predict(inputs..., answers); });
    return votes;
  }
  auto cube = new_array<double>(n_queries, pool.n_members(), pool.n_classes());
  const auto answers =
      Answers::probabilities({cube.mutable_data(), n_queries, pool.n_members(), pool.n_classes()});
  without_gil([&] { pool.predict(inputs..., answers); });
  return cube;
}

template <class Pool, class... Inputs>
Array<double> summed_outputs(const Pool& pool, Index n_queries, const Array<double>& member_weights,
                             const Inputs&... inputs) {
  auto totals = new_array<double>(n_queries, pool.n_classes());
  const auto answers = Answers::summed(as_mutable_matrix(totals), as_span(member_weights));
  without_gil([&] { pool.predict(inputs..., answers); });
  return totals;
}

}  // namespace eoc::bindings
