// How both density pools arrange their training rows, columns and tasks.
#pragma once

#include <functional>

#include "eoc/densities/members.hpp"

namespace eoc::densities {

// Items 0 to n - 1 listed by key, in ascending order within each key.
struct Buckets {
  std::vector<Index> starts;
  std::vector<Index> items;

  Buckets() = default;
  Buckets(Index n_items, Index n_keys, const std::function<Index(Index)>& key_of);

  std::span<const Index> operator[](Index key) const {
    return {items.data() + starts[key], items.data() + starts[key + 1]};
  }
};

// A checked training set: its rows of positive weight sorted by class, and the features in use.
// A row's place in that order is its position, and a used feature's place is its column.
struct PoolLayout {
  PoolLayout(const TrainingSet& training, const std::vector<Subspace>& subspaces);

  Index n_positions() const { return std::ssize(rows); }
  Index n_columns() const { return std::ssize(features); }
  Index n_members() const { return std::ssize(member_columns); }
  Index class_size(Index c) const { return class_starts[c + 1] - class_starts[c]; }

  void check(const Queries& queries) const;
  // The positions in each group. For queries that have groups.
  Buckets positions_by_group(const Queries& queries) const;

  Index n_training_rows;
  Index n_features;
  Index n_classes;
  std::vector<Index> rows;
  std::vector<ClassCode> codes;
  std::vector<double> weights;
  std::vector<Index> class_starts;
  std::vector<Index> features;
  std::vector<Subspace> member_columns;
};

}  // namespace eoc::densities
