// Seeded inputs, and the comparison of results, for the C++ tests and eoc_bench.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "eoc/views.hpp"

namespace eoc::reference {

template <class T>
struct Table {
  Table(Index n_rows, Index n_cols) : rows(n_rows), cols(n_cols), values(n_rows * n_cols) {}

  T& operator()(Index r, Index c) { return values[r * cols + c]; }
  T operator()(Index r, Index c) const { return values[r * cols + c]; }
  MatrixView<T> view() { return {values.data(), rows, cols}; }
  MatrixView<const T> view() const { return {values.data(), rows, cols}; }
  FeatureView features() const { return FeatureView::of(view()); }
  // The same values, with each row split into runs of `classes`.
  CubeView<T> cube(Index classes) { return {values.data(), rows, cols / classes, classes}; }
  CubeView<const T> cube(Index classes) const {
    return {values.data(), rows, cols / classes, classes};
  }

  Table first_rows(Index count) const {
    Table head(count < rows ? count : rows, cols);
    head.values.assign(values.begin(), values.begin() + head.rows * cols);
    return head;
  }

  template <class U>
  Table<U> as() const {
    Table<U> converted(rows, cols);
    for (Index i = 0; i < rows * cols; ++i) converted.values[i] = static_cast<U>(values[i]);
    return converted;
  }

  Index rows;
  Index cols;
  std::vector<T> values;
};

template <class T>
struct Labelled {
  Table<T> table;
  std::vector<ClassCode> y;
  Index n_classes;
  std::vector<double> weights = {};

  double weight(Index row) const { return weights.empty() ? 1 : weights[row]; }
};

// Overlapping classes, whose centres do not depend on the seed.
Labelled<double> random_points(Index n_rows, Index n_features, Index n_classes, std::uint64_t seed);
// Members differ in skill, and samples in difficulty.
Labelled<ClassCode> random_votes(Index n_rows, Index n_members, Index n_classes, double accuracy,
                                 std::uint64_t seed);
// Each row holds the probabilities of one member after another.
Labelled<double> random_probabilities(Index n_rows, Index n_members, Index n_classes,
                                      std::uint64_t seed);
std::vector<std::vector<Index>> random_subsets(Index count, Index size, Index n_items,
                                               std::uint64_t seed);
// Whole numbers from 0 to 3, of which the first is not 0.
std::vector<double> some_weights(Index count);

// Scales each run of `classes` values to sum to 1.
void normalize(Table<double>& scores, Index classes);
// The first class of each run that is within rounding of the best.
std::vector<ClassCode> winners(const Table<double>& scores, Index classes);

// Infinite if the sizes differ or a value is NaN.
template <class A, class B>
double largest_gap(const A& first, const B& second) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if constexpr (std::is_arithmetic_v<A>) {
    const double gap = std::abs(static_cast<double>(first) - static_cast<double>(second));
    return std::isnan(gap) ? infinity : gap;
  } else {
    if (first.size() != second.size()) return infinity;
    double largest = 0;
    for (std::size_t i = 0; i < first.size(); ++i) {
      largest = std::max(largest, largest_gap(first[i], second[i]));
    }
    return largest;
  }
}

}  // namespace eoc::reference
