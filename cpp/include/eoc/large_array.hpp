// Uninitialised arrays, on huge pages where the system offers them: faulting in small pages can
// cost more than the work that fills them.
#pragma once

#include <memory>

#include "eoc/views.hpp"

namespace eoc {

// Aligned to a cache line.
void* allocate_large(std::size_t bytes);

struct FreeLarge {
  void operator()(void* memory) const;
};

template <class T>
using LargeArray = std::unique_ptr<T[], FreeLarge>;

template <class T>
LargeArray<T> make_large_array(Index size) {
  return LargeArray<T>(static_cast<T*>(allocate_large(size * sizeof(T))));
}

}  // namespace eoc
