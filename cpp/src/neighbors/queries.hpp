// Reading queries, and checking that they can be answered.
#pragma once

#include <optional>

#include "eoc/neighbors.hpp"
#include "neighbors/engine.hpp"

namespace eoc::neighbors {

// Checks that every query keeps at least k rows. Empty if nothing is left out.
std::optional<RowGroups> arrange_groups(const TrainingSet& training, LeftOutGroups left_out,
                                        Index n_queries, Index k);

// Some of the queries, transposed once for all the subspaces that will search for them.
class QueryColumns {
 public:
  // `features` are those that any subspace uses, ascending.
  void load(const TrainingSet& training, FeatureView queries, std::span<const std::int32_t> groups,
            std::span<const Index> features, Index first, Index count, Index step = 1);

  // `columns` is the caller's storage for the batch. Throws if a distance would overflow.
  QueryBatch batch(const SearchSpec& spec, const RowGroups* row_groups,
                   std::vector<const double*>& columns) const;

  Index first() const { return rows_.empty() ? -1 : rows_.front(); }

 private:
  void check_overflow(const SearchSpec& spec, const QueryBatch& batch) const;

  const TrainingSet* training_ = nullptr;
  std::vector<std::int32_t> rows_;
  Buffer<std::int32_t> groups_;
  Buffer<double> values_;
  std::vector<const double*> column_of_;
  bool may_overflow_ = false;
};

}  // namespace eoc::neighbors
