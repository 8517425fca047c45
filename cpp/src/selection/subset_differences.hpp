// A batch of subsets as differences from one that is typical of them.
#pragma once

#include <utility>

#include "eoc/selection/subsets.hpp"

namespace eoc {

class SubsetDifferences {
 public:
  explicit SubsetDifferences(SubsetBatch batch) : batch_rows_(batch.rows), lists_(list(batch)) {}

  std::span<const Index> typical_members() const { return lists_[2 * batch_rows_]; }
  // The members to add, and those to remove.
  std::pair<std::span<const Index>, std::span<const Index>> operator[](Index row) const {
    return {lists_[2 * row], lists_[2 * row + 1]};
  }

 private:
  static std::uint64_t majority(std::uint64_t a, std::uint64_t b, std::uint64_t c) {
    return (a & b) | (c & (a | b));
  }

  static MemberLists list(SubsetBatch batch) {
    std::vector<std::uint64_t> words((2 * batch.rows + 1) * batch.cols);
    const MatrixView<std::uint64_t> masks{words.data(), 2 * batch.rows + 1, batch.cols};
    for (Index w = 0; w < batch.cols; ++w) {
      const auto ninth = [&](Index k) { return batch(k * batch.rows / 9, w); };
      const auto trio = [&](Index k) { return majority(ninth(k), ninth(k + 3), ninth(k + 6)); };
      const std::uint64_t typical = masks(2 * batch.rows, w) = majority(trio(0), trio(1), trio(2));
      for (Index r = 0; r < batch.rows; ++r) {
        masks(2 * r, w) = batch(r, w) & ~typical;
        masks(2 * r + 1, w) = typical & ~batch(r, w);
      }
    }
    return MemberLists(masks);
  }

  Index batch_rows_;
  MemberLists lists_;
};

}  // namespace eoc
