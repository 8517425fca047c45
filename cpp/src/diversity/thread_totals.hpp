// Whole-number totals to which all the threads of a parallel_for add.
#pragma once

#include <cstdint>
#include <span>

#include "eoc/buffer.hpp"
#include "eoc/parallel.hpp"

namespace eoc {

class ThreadTotals {
 public:
  // No two threads share a cache line.
  explicit ThreadTotals(Index size)
      : size_(size), stride_(round_up(size, 16)), parts_(max_threads() * stride_) {}

  std::span<std::int64_t> of(int thread) {
    return std::span(parts_).subspan(thread * stride_, size_);
  }

  std::int64_t total(Index i) const {
    std::int64_t sum = 0;
    for (; i < std::ssize(parts_); i += stride_) sum += parts_[i];
    return sum;
  }

  // All the totals. Nothing may be added or read through this object afterwards.
  std::span<const std::int64_t> merged() {
    for (Index part = stride_; part < std::ssize(parts_); part += stride_) {
      for (Index i = 0; i < size_; ++i) parts_[i] += parts_[part + i];
    }
    return of(0);
  }

 private:
  Index size_, stride_;
  Buffer<std::int64_t> parts_;
};

}  // namespace eoc
