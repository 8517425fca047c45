#pragma once

#include <span>
#include <string>

#include "eoc/views.hpp"

namespace eoc::bench {

// The defaults are the sizes of Ko, Sabourin and Britto's experiment.
struct Options {
  Index members = 100;
  Index classes = 10;
  Index features = 132;
  Index subspace = 32;
  Index k = 1;
  Index training = 5'000;
  Index samples = 10'000;
  Index queries = 45'000;
  Index population = 128;
  Index generations = 500;
  Index repeats = 3;
  Index seed = 0;
  Index threads = 0;
  std::string isa;
  std::string stage;
};

// Throws std::invalid_argument with the cause.
Options parse_options(std::span<char*> arguments);
std::string usage();

}  // namespace eoc::bench
