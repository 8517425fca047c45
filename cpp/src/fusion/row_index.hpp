// A hash table of rows of votes, which it reads in place.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "eoc/parallel.hpp"
#include "eoc/random.hpp"

namespace eoc::fusion {

inline std::uint64_t four_votes(const ClassCode* votes) {
  std::uint64_t four;
  std::memcpy(&four, votes, sizeof four);
  return four;
}

// Short rows are compared in less time than a call of memcmp takes.
inline bool are_equal(const ClassCode* a, const ClassCode* b, Index members) {
  if (members < 4 || members > 16) return std::equal(a, a + members, b);
  std::uint64_t differences = 0;
  for (Index m = 0; m < members; m += 4) {
    const Index at = std::min(m, members - 4);
    differences |= four_votes(a + at) ^ four_votes(b + at);
  }
  return differences == 0;
}

inline std::uint32_t hash_row(const ClassCode* votes, Index members) {
  // No class has the code 0xffff, so votes cannot turn the first factor into zero.
  const auto fold = [](std::uint64_t hash, std::uint64_t first, std::uint64_t second) {
    const auto product =
        static_cast<unsigned __int128>(first ^ 0x9e37ffff7f4a7c15) * (second ^ hash);
    return static_cast<std::uint64_t>(product ^ product >> 64);
  };
  const auto word = [&](Index at) { return four_votes(votes + at); };
  std::uint64_t even = 0xbf58476d1ce4e5b9;
  std::uint64_t odd = 0x94d049bb133111eb;
  if (members < 4) {
    for (Index m = 0; m < members; ++m) odd = odd << 16 | votes[m];
  } else {
    Index m = 0;
    for (; m + 16 < members; m += 16) {
      __builtin_prefetch(votes + m + 1024);
      even = fold(even, word(m), word(m + 4));
      odd = fold(odd, word(m + 8), word(m + 12));
    }
    if (m + 8 < members) even = fold(even, word(m), word(m + 4));
    odd = fold(odd, word(std::max<Index>(members - 8, 0)), word(members - 4));
  }
  return static_cast<std::uint32_t>(mix_bits(even + odd));
}

class RowIndex {
 public:
  static constexpr std::int32_t kAbsent = -1;

  explicit RowIndex(VoteView rows) : rows_(rows), slots_(64) {}

  void reserve(Index n_rows) {
    if (2 * n_rows <= std::ssize(slots_)) return;
    std::vector<Slot> old(std::bit_ceil(static_cast<std::size_t>(2 * n_rows)));
    old.swap(slots_);
    for (std::size_t i = 0; i < old.size(); ++i) {
      if (i % 65536 == 65535) poll_interrupt();
      const Slot slot = old[i];
      if (slot.row != kAbsent) slots_[probe(slot.hash, [](Index) { return false; })] = slot;
    }
  }

  void prefetch(std::uint32_t hash) const {
    __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]);
  }

  // The indexed row that has these votes.
  std::int32_t find(const ClassCode* votes, std::uint32_t hash) const {
    return slots_[slot_of(votes, hash)].row;
  }

  // Indexes the row unless an equal one is there already; returns whichever is indexed.
  std::int32_t insert(Index row, std::uint32_t hash) {
    Slot& slot = slots_[slot_of(rows_.row(row), hash)];
    if (slot.row != kAbsent) return slot.row;
    slot = {hash, static_cast<std::int32_t>(row)};
    if (2 * ++size_ > std::ssize(slots_)) reserve(2 * size_);
    return static_cast<std::int32_t>(row);
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::int32_t row = kAbsent;
  };

  template <class Matches>
  std::size_t probe(std::uint32_t hash, Matches matches) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = hash & mask;
    while (slots_[at].row != kAbsent && !(slots_[at].hash == hash && matches(slots_[at].row))) {
      at = (at + 1) & mask;
    }
    return at;
  }

  std::size_t slot_of(const ClassCode* votes, std::uint32_t hash) const {
    return probe(hash, [&](Index row) { return are_equal(votes, rows_.row(row), rows_.cols); });
  }

  VoteView rows_;
  std::vector<Slot> slots_;
  Index size_ = 0;
};

}  // namespace eoc::fusion
