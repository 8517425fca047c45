#pragma once

#include "kernels/dispatch.hpp"

namespace eoc {

// The right-hand matrix is packed in panels of this many columns: [panel][row][column].
inline constexpr Index kPanelColumns = 32;

struct ProductKernels {
  void (*multiply)(StridedView left, const float* panels, MatrixView<float> out);
};

}  // namespace eoc
