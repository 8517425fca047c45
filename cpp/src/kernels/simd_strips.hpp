// Rows of doubles, cut into strips that fit in registers.
#pragma once

#include "kernels/simd.hpp"

namespace eoc {
namespace {

// Covers `columns`, and at most the rest of their padded width, by calls of
// strip<lanes, vectors>(first column).
template <class Strip>
EOC_INLINE void for_each_strip(Index columns, Strip strip) {
  constexpr int lanes = kLanes<double>;
  if (columns <= 2) return strip.template operator()<2, 1>(0);
  if constexpr (lanes > 4) {
    if (columns <= 4) return strip.template operator()<4, 1>(0);
  }
  for (Index first = 0; first < columns; first += 4 * lanes) {
    const Index vectors = ceil_div(columns - first, lanes);
    if (vectors == 1) strip.template operator()<lanes, 1>(first);
    if (vectors == 2) strip.template operator()<lanes, 2>(first);
    if (vectors == 3) strip.template operator()<lanes, 3>(first);
    if (vectors >= 4) strip.template operator()<lanes, 4>(first);
  }
}

}  // namespace
}  // namespace eoc
