// Sums over a subset's members and over its pairs.
#pragma once

#include "eoc/selection/subsets.hpp"
#include "selection/table.hpp"

namespace eoc {

// The terms are held in fixed point, so a sum is the same however it is reached. That lets a
// subset be scored by its difference from one that is like it.
class QuadraticForm {
 public:
  struct Sums {
    double size;
    double members;
    double pairs;
  };

  // Every pair must then be set, to a term no larger in size than `pair_bound`.
  QuadraticForm(std::span<const double> member_terms, double pair_bound);

  // Different pairs may be set from different threads.
  void set_pair(Index i, Index j, double term) {
    pairs_.view()(i, j) = pairs_.view()(j, i) = static_cast<std::int64_t>(term * pair_scale_);
  }

  // Valid until the next call.
  std::span<const Sums> sum(SubsetBatch batch);

 private:
  struct Exact {
    Index size = 0;
    std::int64_t members = 0;
    std::int64_t pairs = 0;
  };

  const std::int64_t* row(Index member) const { return pairs_.view().row(member); }
  Sums rounded(const Exact& exact) const;
  void move_reference(SubsetBatch batch);
  // Lists the members in which the subset differs from the reference, and returns their number.
  Index list_changes(const std::uint64_t* subset, Index n_words);
  Exact sum_changes(Index n_changes);
  void sum_directly(SubsetBatch batch, std::span<const Index> rows);

  Index n_members_;
  double member_unit_, pair_unit_, pair_scale_;
  std::vector<std::int64_t> members_;
  Table<std::int64_t> pairs_;

  std::vector<std::uint64_t> reference_;
  Exact reference_sums_;
  // For each member, the sum of its pair terms with the members of the reference.
  std::vector<std::int64_t> pull_;
  // -1 for the members of the reference, which can only leave it, and 1 for the others.
  std::vector<std::int64_t> signs_;

  std::vector<Index> changed_, distant_;
  std::vector<std::int64_t> changed_signs_;
  std::vector<Sums> sums_;
};

}  // namespace eoc
