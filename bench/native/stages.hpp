// Each stage prints a line for each thing that it times, and throws if an answer is wrong.
#pragma once

#include "options.hpp"

namespace eoc::bench {

void time_neighbors(const Options& options);
void time_pairs(const Options& options);
void time_search(const Options& options);
void time_pcm(const Options& options);

}  // namespace eoc::bench
