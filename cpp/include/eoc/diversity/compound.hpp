// The compound diversity functions of Ko, Sabourin and Britto (2006), equations 4 and 5:
// L / (L - 1) x the geometric mean of the error rates x that of the pairs' similarities.
#pragma once

#include "eoc/diversity/failures.hpp"

namespace eoc {

inline double similarity(Measure measure, double value) {
  if (higher_is_more_diverse(measure)) return 1 - value;
  const bool can_be_negative = needs_each_pair(measure) || measure == Measure::interrater_agreement;
  return can_be_negative ? (1 + value) / 2 : value;
}

// Error rates and similarities count as at least this. Otherwise one perfect member or pair would
// make the product zero.
inline double min_factor(const Failures& failures) {
  return 0.5 / failures.fixed_weights().n_samples();
}

inline std::vector<double> log_errors(const Failures& failures) {
  std::vector<double> logs;
  for (Index member = 0; member < failures.n_members(); ++member) {
    logs.push_back(std::log(std::max(failures.error_rate(member), min_factor(failures))));
  }
  return logs;
}

class LogSimilarity {
 public:
  LogSimilarity(const Failures& failures, Measure measure)
      : measure_(measure), floor_(min_factor(failures)) {}

  double operator()(const PairTable& table) const {
    return std::log(std::max(similarity(measure_, measure_of(measure_, table)), floor_));
  }

 private:
  Measure measure_;
  double floor_;
};

// From the sums of those logarithms over the members and over the pairs.
inline double compound_of(double size, double log_errors, double log_similarities) {
  return size / (size - 1) * std::exp((log_errors + 2 * log_similarities / (size - 1)) / size);
}

}  // namespace eoc
