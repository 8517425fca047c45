// Which build of the kernels runs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace eoc {

enum class Isa { baseline, avx2, avx512, neon };

// What this CPU can run, slowest first.
std::vector<std::string> supported_isas();

// The fastest supported set, unless use_isa chose another. An object that packs data for one set
// keeps the kernels that it was built with.
Isa active_isa();
std::string active_isa_name();
void use_isa(std::string_view name);

}  // namespace eoc
