#pragma once

#include <cstdint>
#include <vector>

#include "eoc/views.hpp"

namespace eoc {

// The word of a message of `dimension` bits has, at each column, the parity of message & column.
struct LinearCode {
  int dimension = 0;
  Index distance = 0;
  std::vector<std::uint32_t> columns;
};

inline bool parity(std::uint32_t bits) { return __builtin_parity(bits); }

// The best codes that a search of fixed effort finds, for the dimensions from 5 to 12.
std::vector<LinearCode> search_quasi_cyclic_codes();

}  // namespace eoc
