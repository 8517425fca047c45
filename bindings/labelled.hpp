// Outputs with their truth, as pyeoc.diversity and pyeoc.selection pass them.
#pragma once

#include "arrays.hpp"
#include "eoc/diversity/labelled.hpp"

namespace eoc::bindings {

// The labels' codes, the number of classes and the sample weights.
using TruthArrays = std::tuple<Array<ClassCode>, Index, std::optional<Array<double>>>;

inline Truth as_truth(const TruthArrays& arrays) {
  const auto& [y, n_classes, weights] = arrays;
  return {as_span(y), n_classes, as_span(weights)};
}

}  // namespace eoc::bindings
