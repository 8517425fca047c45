// Users' labels and probabilities to the form that the stages read.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "eoc/views.hpp"

namespace eoc {

// The labels known so far, as raw items of the same size as those to encode, and their codes.
struct LabelKeys {
  const std::byte* items = nullptr;
  std::span<const ClassCode> codes;
  bool integers = false;
};

// Writes each label's code. Returns the flat position of one occurrence of each unknown label,
// in ascending order; `codes` is complete only if there are none. Gives up once it has found more
// than kMaxClasses of them.
std::vector<Index> encode_labels(StridedView labels, LabelKeys keys, MatrixView<ClassCode> codes);

// Wide enough for probabilities that were rounded to two decimals.
inline constexpr double kSumTolerance = 0.05;

// The flat (sample, member) position of the first row that has a negative or NaN entry, or whose
// sum is further than `tolerance` from 1.
std::optional<Index> find_improper_probabilities(ProbabilityView probabilities, double tolerance);

// Each member's most probable class, the first on a tie.
void most_probable_classes(ProbabilityView probabilities, MatrixView<ClassCode> votes);

}  // namespace eoc
