// Bringing items of equal key together, and walking through the groups.
#pragma once

#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include "eoc/parallel.hpp"

namespace eoc {

// A counting sort: copies the items to `sorted` by their key, from 0 to n_keys - 1, keeping the
// order of equals. Those of key k then lie from starts[k] to starts[k + 1].
template <class Items, class Key, class Offset, class Item>
void sort_by_key(const Items& items, Index n_keys, Key key, std::vector<Offset>& starts,
                 Item* sorted) {
  starts.assign(n_keys + 2, 0);
  for (const Item& item : items) ++starts[key(item) + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (std::uint16_t n_placed = 0; const Item& item : items) {
    sorted[starts[key(item) + 1]++] = item;
    if (++n_placed == 0) poll_interrupt();
  }
  starts.pop_back();
}

// Calls visit(run) on each run of neighbouring items whose keys are equal.
template <class Item, class Key, class Visit>
void for_each_equal_run(std::span<Item> items, Key key, Visit visit) {
  for (std::size_t begin = 0, end = 0; begin < items.size(); begin = end) {
    const auto first = std::invoke(key, items[begin]);
    while (++end < items.size() && std::invoke(key, items[end]) == first) {
    }
    visit(items.subspan(begin, end - begin));
  }
}

}  // namespace eoc
