#include "eoc/isa.hpp"

#include <atomic>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <asm/hwcap.h>
#include <sys/auxv.h>
#endif

#include "eoc/checks.hpp"

namespace eoc {
namespace {

constexpr const char* kNames[] = {"baseline", "avx2", "avx512", "neon"};

std::string name_of(Isa isa) { return kNames[static_cast<int>(isa)]; }

#if defined(__x86_64__)
// __builtin_cpu_supports would need a runtime library that Clang does not link on Windows.
struct Cpuid {
  unsigned a = 0, b = 0, c = 0, d = 0;

  explicit Cpuid(unsigned leaf) { __get_cpuid_count(leaf, 0, &a, &b, &c, &d); }
};

bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

// The registers that the operating system saves when it switches threads.
unsigned saved_registers() {
  unsigned low, high;
  asm volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

constexpr unsigned kAvxRegisters = 0x06, kAvx512Registers = 0xe6;
#endif

std::vector<Isa> detect() {
  std::vector<Isa> found{Isa::baseline};
#if defined(__x86_64__)
  const Cpuid basic(1), extended(7);
  if (!has_all(basic.c, bit_OSXSAVE | bit_AVX | bit_FMA | bit_POPCNT) ||
      !has_all(extended.b, bit_AVX2 | bit_BMI | bit_BMI2) ||
      !has_all(saved_registers(), kAvxRegisters)) {
    return found;
  }
  found.push_back(Isa::avx2);
  if (has_all(extended.b, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL) &&
      has_all(extended.c, bit_AVX512VNNI | bit_AVX512VPOPCNTDQ) &&
      has_all(saved_registers(), kAvx512Registers)) {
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
