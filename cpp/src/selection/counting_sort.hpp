#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "eoc/grouped.hpp"

namespace eoc {

// Copies the items to `sorted` by descending key, keeping the order of equals. Keys are small and
// not negative. `starts` is working memory.
template <class Item, class Key>
void sort_by_descending_key(std::span<const Item> items, Key key, std::vector<Index>& starts,
                            Item* sorted) {
  Index largest = 0;
  for (const Item& item : items) largest = std::max<Index>(largest, std::invoke(key, item));
  const auto from_top = [&](const Item& item) { return largest - std::invoke(key, item); };
  sort_by_key(items, largest + 1, from_top, starts, sorted);
}

template <class Item, class Key>
void sort_by_descending_key(std::vector<Item>& items, Key key) {
  std::vector<Item> sorted(items.size());
  std::vector<Index> starts;
  sort_by_descending_key<Item>(items, key, starts, sorted.data());
  items = std::move(sorted);
}

}  // namespace eoc
