#include "eoc/isa.hpp"

#include <atomic>

#if defined(__aarch64__) && defined(__linux__)
#include <asm/hwcap.h>
#include <sys/auxv.h>
#endif

#include "eoc/checks.hpp"

namespace eoc {
namespace {

constexpr const char* kNames[] = {"baseline", "avx2", "avx512", "neon"};

std::string name_of(Isa isa) { return kNames[static_cast<int>(isa)]; }

std::vector<Isa> detect() {
  std::vector<Isa> found{Isa::baseline};
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))) {
    return found;
  }
  found.push_back(Isa::avx2);
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vnni") &&
      __builtin_cpu_supports("avx512vpopcntdq")) {
    found.push_back(Isa::avx512);
  }
#elif defined(__aarch64__) && defined(__linux__)
  if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) found.push_back(Isa::neon);
#elif defined(__aarch64__) && defined(__APPLE__)
  found.push_back(Isa::neon);
#endif
  return found;
}

std::atomic<Isa>& chosen() {
  static std::atomic<Isa> isa = detect().back();
  return isa;
}

}  // namespace

std::vector<std::string> supported_isas() {
  std::vector<std::string> names;
  for (const Isa isa : detect()) names.push_back(name_of(isa));
  return names;
}

Isa active_isa() { return chosen(); }

std::string active_isa_name() { return name_of(chosen()); }

void use_isa(std::string_view name) {
  std::string valid;
  for (const Isa isa : detect()) {
    if (name_of(isa) == name) return chosen().store(isa);
    valid += (valid.empty() ? "" : ", ") + name_of(isa);
  }
  fail("Instruction set '", name, "' is not available; this CPU runs: ", valid, ".");
}

}  // namespace eoc
