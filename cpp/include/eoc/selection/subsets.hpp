// Subsets of a pool as bit masks: member i is bit i % 64 of word i / 64.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "eoc/views.hpp"

namespace eoc {

using Subset = std::span<const std::uint64_t>;
// One subset a row.
using SubsetBatch = MatrixView<const std::uint64_t>;

constexpr Index subset_words(Index n_members) { return ceil_div(n_members, 64); }

inline Subset subset_at(SubsetBatch batch, Index row) {
  return {batch.row(row), static_cast<std::size_t>(batch.cols)};
}

inline bool contains(Subset subset, Index member) {
  return subset[member >> 6] >> (member & 63) & 1;
}

inline void flip(std::span<std::uint64_t> subset, Index member) {
  subset[member >> 6] ^= std::uint64_t{1} << (member & 63);
}

// Portable x86-64 code has no popcount instruction, and std::popcount would call a library.
inline Index count_bits(std::uint64_t word) {
  word -= word >> 1 & 0x5555555555555555;
  word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333);
  return static_cast<Index>(((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}

inline Index size_of(Subset subset) {
  Index size = 0;
  for (const std::uint64_t word : subset) size += count_bits(word);
  return size;
}

// Calls run(n_words), with a compile-time constant for small pools so that loops over words vanish.
template <class Run>
auto with_word_count(Index n_words, Run run) {
  if (n_words == 1) return run(std::integral_constant<Index, 1>{});
  if (n_words == 2) return run(std::integral_constant<Index, 2>{});
  return run(n_words);
}

template <class Visit>
void for_each_member(Subset subset, Visit visit) {
  for (Index w = 0; w < std::ssize(subset); ++w) {
    for (std::uint64_t rest = subset[w]; rest != 0; rest &= rest - 1) {
      visit(w * 64 + std::countr_zero(rest));
    }
  }
}

inline std::vector<double> equal_weights(Subset subset, Index n_members) {
  std::vector<double> weights(n_members);
  const double weight = 1 / static_cast<double>(size_of(subset));
  for_each_member(subset, [&](Index member) { weights[member] = weight; });
  return weights;
}

inline std::vector<Index> members_of(std::span<const double> weights) {
  std::vector<Index> members;
  for (Index member = 0; member < std::ssize(weights); ++member) {
    if (weights[member] > 0) members.push_back(member);
  }
  return members;
}

// The members of each subset in a batch, in ascending order.
class MemberLists {
 public:
  explicit MemberLists(SubsetBatch batch) : starts_(batch.rows + 1) {
    for (Index row = 0; row < batch.rows; ++row)
      starts_[row + 1] = starts_[row] + size_of(subset_at(batch, row));
    members_.reset(new Index[starts_.back()]);
    Index* next = members_.get();
    for (Index row = 0; row < batch.rows; ++row) {
      for_each_member(subset_at(batch, row), [&](Index member) { *next++ = member; });
    }
  }

  std::span<const Index> operator[](Index row) const {
    return {members_.get() + starts_[row], members_.get() + starts_[row + 1]};
  }
  Index total_size() const { return starts_.back(); }

 private:
  std::vector<Index> starts_;
  std::unique_ptr<Index[]> members_;
};

}  // namespace eoc
