// The ten diversity measures of Kuncheva and Whitaker (2003), on right/wrong outputs.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

namespace eoc {

enum class Measure {
  disagreement,
  double_fault,
  q,
  correlation,
  entropy,
  kohavi_wolpert,
  interrater_agreement,
  difficulty,
  generalized,
  coincident_failure,
};

inline constexpr std::array<std::string_view, 10> kMeasureNames = {
    "disagreement",   "double_fault",         "q",          "correlation", "entropy",
    "kohavi_wolpert", "interrater_agreement", "difficulty", "generalized", "coincident_failure"};

Measure measure_named(std::string_view name);

constexpr bool higher_is_more_diverse(Measure measure) {
  return measure == Measure::disagreement || measure == Measure::entropy ||
         measure == Measure::kohavi_wolpert || measure == Measure::generalized ||
         measure == Measure::coincident_failure;
}

// These two are means over pairs that do not follow from FailureSums.
constexpr bool needs_each_pair(Measure measure) {
  return measure == Measure::q || measure == Measure::correlation;
}

// Weighted sums over the samples, on each of which f of the `size` members fail.
struct FailureSums {
  double size = 0;
  double total = 0;          // 1
  double failures = 0;       // f
  double double_faults = 0;  // f (f - 1) / 2
  double minority = 0;       // min(f, size - f); for entropy only
  double any_failure = 0;    // f > 0; for coincident_failure only
};

// For every measure that does not need each pair.
inline double measure_of(Measure measure, const FailureSums& sums) {
  const auto [size, total, failures, double_faults, minority, any_failure] = sums;
  const double pairs = size * (size - 1) / 2;
  const double disagreements = std::max(0.0, (size - 1) * failures - 2 * double_faults);
  switch (measure) {
    case Measure::disagreement:
      return disagreements / (pairs * total);
    case Measure::double_fault:
      return double_faults / (pairs * total);
    case Measure::entropy:
      return minority / (std::floor(size / 2) * total);
    case Measure::kohavi_wolpert:
      return disagreements / (size * size * total);
    case Measure::interrater_agreement: {
      const double spread = failures * (size * total - failures);
      return spread > 0 ? 1 - disagreements * size * total / ((size - 1) * spread) : 1;
    }
    case Measure::difficulty:
      return std::max(0.0, (failures + 2 * double_faults) * total - failures * failures) /
             (size * total * size * total);
    case Measure::generalized:
      return failures > 0 ? disagreements / ((size - 1) * failures) : 0;
    default:
      return any_failure > 0 ? (size * any_failure - failures) / ((size - 1) * any_failure) : 0;
  }
}

// The samples that both members get right (a), that one does (b and c) and that neither does (d).
struct PairTable {
  double a, b, c, d;
};

inline double measure_of(Measure measure, const PairTable& table) {
  const auto [a, b, c, d] = table;
  if (!needs_each_pair(measure)) {
    return measure_of(measure, FailureSums{2, a + b + c + d, b + c + 2 * d, d, b + c, b + c + d});
  }
  const double scale =
      measure == Measure::q ? a * d + b * c : std::sqrt(((a + b) * (c + d)) * ((a + c) * (b + d)));
  return scale > 0 ? (a * d - b * c) / scale : b + c == 0;
}

}  // namespace eoc
