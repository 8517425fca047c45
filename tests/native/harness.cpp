#include "harness.hpp"

#include <iostream>

#include "eoc/isa.hpp"
#include "eoc/parallel.hpp"

namespace eoc::testing {
namespace {

struct Test {
  std::string_view file;
  const char* name;
  void (*body)();
};

std::vector<Test>& all_tests() {
  static std::vector<Test> tests;
  return tests;
}

bool passes(const Test& test, const std::string& isa, int threads) {
  use_isa(isa);
  set_max_threads(threads);
  std::cout << test.name << " on " << isa << ", threads " << threads << ": " << std::flush;
  try {
    test.body();
  } catch (const std::exception& error) {
    std::cout << "FAILED. " << error.what() << '\n';
    return false;
  }
  std::cout << "ok\n";
  return true;
}

}  // namespace

bool add_test(const char* file, const char* name, void (*body)()) {
  all_tests().push_back({file, name, body});
  return true;
}

}  // namespace eoc::testing

// The one optional argument is the name of a file of tests.
int main(int argc, char** argv) {
  int runs = 0;
  int failures = 0;
  for (const auto& test : eoc::testing::all_tests()) {
    if (argc > 1 && !test.file.ends_with(argv[1])) continue;
    for (const std::string& isa : eoc::supported_isas()) {
      for (const int threads : {1, 2}) {
        ++runs;
        failures += !passes(test, isa, threads);
      }
    }
  }
  std::cout << runs << " runs, " << failures << " failed\n";
  return runs == 0 || failures > 0;
}
