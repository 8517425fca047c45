#include "eoc/checks.hpp"

#include <unistd.h>

#include <iomanip>

#include "eoc/parallel.hpp"
#include "kernels/encoding.hpp"

namespace eoc {

void require_codes(std::span<const ClassCode> codes, Index n_classes) {
  require(n_classes >= 1 && n_classes <= kMaxClasses,
          "The number of classes must be between 1 and ", kMaxClasses, "; got ", n_classes, ".");
  const auto& kernel = kernels<EncodingKernels>();
  parallel_ranges(std::ssize(codes), 1 << 20, [&](Index begin, Index end, int) {
    const Index largest = kernel.largest_code(codes.data() + begin, end - begin);
    require(largest < n_classes, "Class code ", largest, " is out of range for ", n_classes,
            " classes.");
  });
}

void require_codes(VoteView votes, Index n_classes) {
  require_codes(std::span(votes.data, votes.size()), n_classes);
}

double physical_memory() {
  static const double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return bytes;
}

void require_memory(double bytes, std::string_view what) {
  const double limit = physical_memory();
  require(bytes <= limit, what, " would need ", std::setprecision(3), bytes / 1e9,
          " GB; the limit is this machine's ", limit / 1e9, " GB of memory.");
}

}  // namespace eoc
