// The members of an ensemble that may hold each several times.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "eoc/views.hpp"

namespace eoc {

class MemberCounts {
 public:
  struct Entry {
    Index member;
    std::int32_t count;
  };

  void add(Index member) {
    auto found = std::ranges::find(entries_, member, &Entry::member);
    if (found == entries_.end()) found = entries_.insert(found, {member, 0});
    ++found->count;
    ++size_;
  }

  std::span<const Entry> entries() const { return entries_; }
  // Counting repeats.
  Index size() const { return size_; }

 private:
  std::vector<Entry> entries_;
  Index size_ = 0;
};

}  // namespace eoc
