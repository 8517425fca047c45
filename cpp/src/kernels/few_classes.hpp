// Among few classes, comparing vectors of votes with each class beats counting vote by vote.
#pragma once

#include "kernels/dispatch.hpp"

namespace eoc {

inline constexpr Index kFewClasses = 4;
// The rows that 16-bit counters can take, and the spare counters that a row of them needs.
inline constexpr Index kMostCountedRows = 65535;
inline constexpr Index kSpareCounters = 32;

struct FewClassKernels {
  // The votes that are compared at once.
  int lanes;
  // The plurality vote of `n` rows: those `listed`, or the first ones if that is null. Writes to
  // whichever of `labels` and `shares` is not null, at each row's own place.
  void (*plurality)(VoteView votes, const Index* listed, Index n, Index classes, ClassCode* labels,
                    double* shares);
  // Adds to counts.at(true class, vote)[member], for every vote but 0.
  void (*count_confusions)(VoteView votes, const ClassCode* target, CubeView<std::uint16_t> counts);
};

}  // namespace eoc
