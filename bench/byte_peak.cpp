// Prints the byte multiply-adds that one x86 core does in a second, with nothing else to do.
// The argument is the instruction set: avx512 or avx2.
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <string_view>

namespace {

constexpr long kRounds = 20'000'000;
// Enough independent sums that no instruction waits for another.
constexpr int kSums = 12;
#define FOR_EACH_SUM(step) ".irp i,0,1,2,3,4,5,6,7,8,9,10,11\n" step "\n.endr"

void run_avx512() {
  for (long round = 0; round < kRounds; ++round) {
    asm volatile(FOR_EACH_SUM("vpdpbusd %zmm14, %zmm15, %zmm\\i"));
  }
}

void run_avx2() {
  for (long round = 0; round < kRounds; ++round) {
    asm volatile(
        FOR_EACH_SUM("vpmaddubsw %ymm14, %ymm15, %ymm13; vpaddw %ymm13, %ymm\\i, %ymm\\i"));
  }
}

}  // namespace

int main(int argc, char** argv) {
  const bool wide = argc > 1 && std::string_view(argv[1]) == "avx512";
  double peak = 0;
  for (int repeat = 0; repeat < 5; ++repeat) {
    const std::clock_t start = std::clock();
    wide ? run_avx512() : run_avx2();
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    peak = std::max(peak, (wide ? 64.0 : 32.0) * kSums * kRounds / seconds);
  }
  std::printf("%g\n", peak);
}
