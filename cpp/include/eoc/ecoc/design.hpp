// Binary codes whose rows, and then columns, are as far apart as we can make them.
#pragma once

#include "eoc/ecoc/code.hpp"

namespace eoc {

inline constexpr Index kMaxDesignedClasses = 10'000;
inline constexpr Index kMaxDesignedColumns = 20'000;

// A code with distinct rows and no constant, equal or complementary columns. Its minimum row
// distance depends on the size alone; the seed chooses among the codes that have it.
Code design_code(Index n_classes, Index n_columns, std::uint64_t seed);

}  // namespace eoc
