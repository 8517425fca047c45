#include "eoc/large_array.hpp"

#include <cstdint>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "eoc/buffer.hpp"

namespace eoc {

void* allocate_large(std::size_t bytes) {
  void* memory = CacheLineAllocator<std::byte>().allocate(bytes);
#ifdef MADV_HUGEPAGE
  constexpr std::uintptr_t kHugePage = 1 << 21;
  const auto begin = reinterpret_cast<std::uintptr_t>(memory);
  const std::uintptr_t first = (begin + kHugePage - 1) & ~(kHugePage - 1);
  if (begin + bytes >= first + kHugePage) {
    madvise(reinterpret_cast<void*>(first), begin + bytes - first, MADV_HUGEPAGE);
  }
#endif
  return memory;
}

void FreeLarge::operator()(void* memory) const {
  CacheLineAllocator<std::byte>().deallocate(static_cast<std::byte*>(memory), 0);
}

}  // namespace eoc
