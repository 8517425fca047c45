#include "densities/pool_layout.hpp"

#include <cmath>
#include <numeric>
#include <ranges>

#include "eoc/checks.hpp"
#include "eoc/grouped.hpp"

namespace eoc::densities {
namespace {

void check_training_set(const TrainingSet& training) {
  const Index n_rows = training.rows.rows;
  require(std::ssize(training.codes) == n_rows, "Each of the ", n_rows,
          " training rows needs one label.");
  require_codes(training.codes, training.n_classes);
  const double total = require_weights(training.weights, n_rows);
  require(total > 0 && total < 1e100, "The training rows' weights must sum to a positive number ",
          "below 1e100; got ", total, ".");
}

void check_groups(std::span<const std::int32_t> groups, Index n_rows, Index n_groups) {
  require(std::ssize(groups) == n_rows, "Expected ", n_rows, " groups; got ", groups.size(), ".");
  for (const Index group : groups) {
    require(group >= 0 && group < n_groups, "Group number ", group, " is out of range.");
  }
}

}  // namespace

Buckets::Buckets(Index n_items, Index n_keys, const std::function<Index(Index)>& key_of)
    : items(n_items) {
  sort_by_key(std::views::iota(Index{0}, n_items), n_keys, key_of, starts, items.data());
}

PoolLayout::PoolLayout(const TrainingSet& training, const std::vector<Subspace>& subspaces)
    : n_training_rows(training.rows.rows),
      n_features(training.rows.cols),
      n_classes(training.n_classes),
      member_columns(subspaces) {
  check_training_set(training);
  const auto weight_of = [&](Index r) {
    return training.weights.empty() ? 1 : training.weights[r];
  };
  Buckets by_class(n_training_rows, n_classes + 1, [&](Index r) {
    return weight_of(r) > 0 ? Index{training.codes[r]} : n_classes;
  });
  class_starts.assign(by_class.starts.begin(), by_class.starts.end() - 1);
  rows = std::move(by_class.items);
  rows.resize(class_starts.back());
  for (const Index r : rows) {
    codes.push_back(training.codes[r]);
    weights.push_back(weight_of(r));
  }

  require(!subspaces.empty(), "A pool needs at least one member.");
  std::vector<Index> column_of(n_features, -1);
  for (const Subspace& subspace : subspaces) {
    require(!subspace.empty(), "Each member needs at least one feature.");
    for (const Index feature : subspace) {
      require(feature >= 0 && feature < n_features, "Feature ", feature, " is out of range for ",
              n_features, " features.");
      column_of[feature] = 0;
    }
  }
  for (Index feature = 0; feature < n_features; ++feature) {
    if (column_of[feature] < 0) continue;
    column_of[feature] = n_columns();
    features.push_back(feature);
  }
  for (Subspace& columns : member_columns) {
    for (Index& column : columns) column = column_of[column];
  }
}

void PoolLayout::check(const Queries& queries) const {
  require(queries.rows.cols == n_features, "Expected ", n_features, " features; got ",
          queries.rows.cols, ".");
  if (queries.groups.empty()) return;
  check_groups(queries.groups, queries.rows.rows, n_training_rows);
  check_groups(queries.training_groups, n_training_rows, n_training_rows);
}

Buckets PoolLayout::positions_by_group(const Queries& queries) const {
  if (queries.groups.empty()) return {};
  return {n_positions(), n_training_rows,
          [&](Index position) { return queries.training_groups[rows[position]]; }};
}

}  // namespace eoc::densities
