#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <memory>

#include "eoc/views.hpp"

namespace eoc::fusion {

template <class T>
using LargeArray = std::unique_ptr<T[]>;

// Uninitialised, and on huge pages where the system offers them: faulting in small pages can cost
// more than the work that fills them.
template <class T>
LargeArray<T> make_large_array(Index size) {
  LargeArray<T> array(new T[size]);
#ifdef MADV_HUGEPAGE
  constexpr std::uintptr_t kHugePage = 1 << 21;
  const auto begin = reinterpret_cast<std::uintptr_t>(array.get());
  const std::uintptr_t first = (begin + kHugePage - 1) & ~(kHugePage - 1);
  const std::uintptr_t end = begin + size * sizeof(T);
  if (end >= first + kHugePage) madvise(reinterpret_cast<void*>(first), end - first, MADV_HUGEPAGE);
#endif
  return array;
}

}  // namespace eoc::fusion
