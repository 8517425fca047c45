#include "options.hpp"

#include <algorithm>
#include <charconv>
#include <iomanip>

#include "eoc/checks.hpp"

namespace eoc::bench {
namespace {

constexpr Index kLargest = 1'000'000'000;

struct Flag {
  std::string_view name;
  Index Options::* value;
  Index low;
  Index high;
  const char* help;
};

constexpr Flag kFlags[] = {
    {"--members", &Options::members, 3, 65'534, "members of the pool"},
    {"--classes", &Options::classes, 2, kMaxClasses, "classes"},
    {"--features", &Options::features, 1, kLargest, "features of the data"},
    {"--subspace", &Options::subspace, 1, kLargest, "features of each member"},
    {"--k", &Options::k, 1, kLargest, "neighbours"},
    {"--training", &Options::training, 1, kLargest, "rows that train the pool"},
    {"--samples", &Options::samples, 1, kLargest, "rows of votes for pairs, search and PCM"},
    {"--queries", &Options::queries, 1, kLargest, "rows that the pool and PCM predict"},
    {"--population", &Options::population, 2, kLargest, "individuals of the search"},
    {"--generations", &Options::generations, 1, kLargest, "generations of the search"},
    {"--repeats", &Options::repeats, 1, kLargest, "runs, of which the fastest is shown"},
    {"--seed", &Options::seed, 0, kLargest, "seed of the data and the search"},
    {"--threads", &Options::threads, 0, 1024, "threads; 0 leaves them to OpenMP"},
};

void set_number(Options& options, std::string_view name, std::string_view text) {
  const Flag* flag = std::ranges::find(kFlags, name, &Flag::name);
  require(flag != std::end(kFlags), "Unknown flag ", name, "; --help lists the valid ones.");
  Index& value = options.*flag->value;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  require(error == std::errc{} && end == text.data() + text.size() && value >= flag->low &&
              value <= flag->high,
          name, " must be an integer between ", flag->low, " and ", flag->high, "; got ", text,
          ".");
}

}  // namespace

Options parse_options(std::span<char*> arguments) {
  Options options;
  for (std::size_t i = 0; i < arguments.size(); i += 2) {
    const std::string_view name = arguments[i];
    require(i + 1 < arguments.size(), name, " needs a value.");
    if (name == "--isa") {
      options.isa = arguments[i + 1];
    } else if (name == "--stage") {
      options.stage = arguments[i + 1];
    } else {
      set_number(options, name, arguments[i + 1]);
    }
  }
  require(options.subspace <= options.features, "--subspace must not exceed --features.");
  return options;
}

std::string usage() {
  std::ostringstream text;
  text << "Times the library on seeded data, and checks its answers against plain references.\n\n"
       << "  --stage        neighbors, pairs, search or pcm (default: all)\n"
       << "  --isa          baseline, avx2, avx512 or neon (default: the CPU's fastest)\n";
  for (const Flag& flag : kFlags) {
    text << "  " << std::left << std::setw(15) << flag.name << flag.help
         << " (default: " << Options{}.*flag.value << ")\n";
  }
  return text.str();
}

}  // namespace eoc::bench
