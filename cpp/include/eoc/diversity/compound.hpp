// The compound diversity functions of Ko, Sabourin and Britto (2006), equations 4 and 5:
// L / (L - 1) x the geometric mean of the error rates x that of the pairs' similarities.
#pragma once

#include "eoc/diversity/measures.hpp"

namespace eoc {

inline double similarity(Measure measure, double value) {
  if (higher_is_more_diverse(measure)) return 1 - value;
  const bool can_be_negative = needs_each_pair(measure) || measure == Measure::interrater_agreement;
  return can_be_negative ? (1 + value) / 2 : value;
}

// The floor keeps one perfect member or pair from zeroing the product.
inline double log_factor(double factor, double n_samples) {
  return std::log(std::max(factor, 0.5 / n_samples));
}

// From the sums of log_factor over the members' error rates and over the pairs' similarities.
inline double compound_of(double size, double log_errors, double log_similarities) {
  return size / (size - 1) * std::exp((log_errors + 2 * log_similarities / (size - 1)) / size);
}

}  // namespace eoc
