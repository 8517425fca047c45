// A hash table of rows of votes, which it reads in place.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

#include "eoc/parallel.hpp"

namespace eoc::fusion {

inline std::uint32_t hash_row(const ClassCode* votes, Index members) {
  const std::string_view bytes(reinterpret_cast<const char*>(votes), members * sizeof(ClassCode));
  return static_cast<std::uint32_t>(std::hash<std::string_view>{}(bytes));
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
    return probe(hash,
                 [&](Index row) { return std::equal(votes, votes + rows_.cols, rows_.row(row)); });
  }

  VoteView rows_;
  std::vector<Slot> slots_;
  Index size_ = 0;
};

}  // namespace eoc::fusion
