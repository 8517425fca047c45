#include <eoc/neighbors.hpp>
#include <iostream>

int main() {
  const double rows[] = {0, 0, 5, 5}, query[] = {4, 6};
  const eoc::ClassCode labels[] = {0, 1};
  const auto features = [](const double* values, eoc::Index n_rows) {
    return eoc::FeatureView::of(eoc::MatrixView<const double>{values, n_rows, 2});
  };
  const eoc::NeighborPool pool(features(rows, 2), labels, {}, 2, {{.features = {0, 1}}});
  eoc::ClassCode vote = 0;
  pool.vote(features(query, 1), {}, {&vote, 1, 1});
  std::cout << "The nearest row is of class " << vote << ".\n";
  return vote == 1 ? 0 : 1;
}
