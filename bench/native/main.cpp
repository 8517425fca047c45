#include <algorithm>
#include <iostream>

#include "eoc/checks.hpp"
#include "eoc/isa.hpp"
#include "eoc/parallel.hpp"
#include "stages.hpp"

namespace eoc::bench {
namespace {

struct Stage {
  std::string_view name;
  void (*run)(const Options&);
};

constexpr Stage kStages[] = {
    {"neighbors", time_neighbors},
    {"pairs", time_pairs},
    {"search", time_search},
    {"pcm", time_pcm},
};

void run(const Options& options) {
  require(options.stage.empty() || std::ranges::count(kStages, options.stage, &Stage::name) > 0,
          "Unknown stage '", options.stage,
          "'; the valid names are: neighbors, pairs, search, pcm.");
  if (!options.isa.empty()) use_isa(options.isa);
  if (options.threads > 0) set_max_threads(static_cast<int>(options.threads));
  std::cout << "Instruction set: " << active_isa_name() << "; threads: " << max_threads() << '\n';
  for (const Stage& stage : kStages) {
    if (options.stage.empty() || options.stage == stage.name) stage.run(options);
  }
}

}  // namespace
}  // namespace eoc::bench

int main(int argc, char** argv) {
  using namespace eoc::bench;
  const std::span arguments(argv + 1, argc - 1);
  if (std::ranges::count(arguments, std::string_view("--help")) > 0) {
    std::cout << usage();
    return 0;
  }
  try {
    run(parse_options(arguments));
  } catch (const std::exception& error) {
    std::cerr << "eoc_bench: " << error.what() << '\n';
    return 1;
  }
}
