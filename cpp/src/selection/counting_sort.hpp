#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "eoc/views.hpp"

namespace eoc {

// Copies the items to `sorted` by descending key, keeping the order of equals. Keys are small and
// not negative. `starts` is working memory.
template <class Item, class Key>
void sort_by_descending_key(std::span<const Item> items, Key key, std::vector<Index>& starts,
                            Item* sorted) {
  Index largest = 0;
  for (const Item& item : items) largest = std::max<Index>(largest, std::invoke(key, item));
  starts.assign(largest + 2, 0);
  for (const Item& item : items) ++starts[largest - std::invoke(key, item) + 1];
  for (Index k = 1; k <= largest; ++k) starts[k] += starts[k - 1];
  for (const Item& item : items) sorted[starts[largest - std::invoke(key, item)]++] = item;
}

template <class Item, class Key>
void sort_by_descending_key(std::vector<Item>& items, Key key) {
  std::vector<Item> sorted(items.size());
  std::vector<Index> starts;
  sort_by_descending_key<Item>(items, key, starts, sorted.data());
  items = std::move(sorted);
}

}  // namespace eoc
