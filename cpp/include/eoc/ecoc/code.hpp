#pragma once

#include <cstdint>
#include <vector>

#include "eoc/views.hpp"

namespace eoc {

// Classes x columns. +1 and -1 are a dichotomy's two sides, and 0 leaves a class out.
using CodeView = MatrixView<const std::int8_t>;

struct Code {
  Index rows = 0;
  Index cols = 0;
  std::vector<std::int8_t> signs;

  Code(Index rows, Index cols) : rows(rows), cols(cols), signs(rows * cols) {}

  std::int8_t& operator()(Index r, Index c) { return signs[r * cols + c]; }
  std::int8_t operator()(Index r, Index c) const { return signs[r * cols + c]; }
};

}  // namespace eoc
