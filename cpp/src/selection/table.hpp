#pragma once

#include <string_view>

#include "eoc/checks.hpp"
#include "eoc/large_array.hpp"

namespace eoc {

// An uninitialised matrix, so that the threads that fill it also fault it in. Each row takes an odd
// number of cache lines, which keeps the rows from competing for the same cache sets.
template <class T>
class Table {
 public:
  Table() = default;
  Table(Index rows, Index min_cols, std::string_view what) {
    constexpr Index kLine = 64 / sizeof(T);
    const Index cols = round_up(min_cols, kLine) | kLine;
    require_memory(double(rows) * double(cols) * sizeof(T), what);
    storage_ = make_large_array<T>(rows * cols);
    view_ = {storage_.get(), rows, cols};
  }

  MatrixView<T> view() const { return view_; }

 private:
  LargeArray<T> storage_;
  MatrixView<T> view_;
};

}  // namespace eoc
