#include "neighbors/engine.hpp"

#include <algorithm>

namespace eoc {

void sort_nearest(Candidates list, Index k) {
  std::vector<std::pair<double, std::int64_t>> pairs(list.count);
  for (Index i = 0; i < list.count; ++i) pairs[i] = {list.distances[i], list.rows[i]};
  if (k < list.count / 16) {
    std::partial_sort(pairs.begin(), pairs.begin() + k, pairs.end());
  } else {
    std::nth_element(pairs.begin(), pairs.begin() + k, pairs.end());
    std::sort(pairs.begin(), pairs.begin() + k);
  }
  for (Index i = 0; i < k; ++i) std::tie(list.distances[i], list.rows[i]) = pairs[i];
}

namespace neighbors {

const double* Scratch::point_of(const QueryBatch& batch, Index query, Index n_features) {
  double* values = ensure_size(point, n_features);
  for (Index f = 0; f < n_features; ++f) values[f] = batch.columns[f][query];
  return values;
}

Candidates Scratch::candidates(Index capacity) {
  // Lists are appended to without branches, which writes one place too far.
  ++capacity;
  return {ensure_size(candidate_distances, capacity), ensure_size(candidate_rows, capacity), 0};
}

void Scratch::set_candidates_aside() {
  candidate_distances.swap(waiting_distances);
  candidate_rows.swap(waiting_rows);
}

void Scratch::keep(Candidates nearest, Index query, Index k) {
  std::copy_n(nearest.distances, k, distances.data() + query * k);
  std::copy_n(nearest.rows, k, rows.data() + query * k);
}

}  // namespace neighbors
}  // namespace eoc
