// Decoding works on tiles of samples, one in each lane. A column gives one term, the saving in
// loss of +1 over -1; or, if it has zeros, two: the savings of +1 and of -1 over 0. A class's score
// is the sum of its terms, in one order on every target, so the work follows the code's non-zeros.
#pragma once

#include "eoc/ecoc/decode.hpp"
#include "kernels/dispatch.hpp"

namespace eoc {

inline constexpr Index kDecodingTile = 32;

struct TermLists {
  const std::uint32_t* terms;
  const Index* starts;
  Index n_classes;
};

struct DecodingKernels {
  // For the tile of samples from `first`. Returns false if an output is NaN.
  bool (*compute_terms)(MatrixView<const double> outputs, Index first, DecodingLoss loss,
                        const std::uint8_t* has_zeros, double* terms);
  // Writes classes x tile excess losses, in which ties are exactly 0, and each sample's winner.
  void (*sum_terms)(const double* terms, TermLists lists, double tie_tolerance, double* losses,
                    std::int64_t* winners);
  // Replaces each loss by exp(-sharpness x loss).
  void (*exponentiate)(double* losses, Index n_classes, double sharpness);
};

}  // namespace eoc
