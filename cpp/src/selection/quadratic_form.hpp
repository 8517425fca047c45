// Sums over a subset's members and over its pairs.
#pragma once

#include "eoc/buffer.hpp"
#include "eoc/selection/subsets.hpp"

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

  // `pair_terms` is symmetric; its diagonal is ignored.
  QuadraticForm(std::span<const double> member_terms, MatrixView<const double> pair_terms);

  // Valid until the next call.
  std::span<const Sums> sum(SubsetBatch batch);

 private:
  struct Exact {
    Index size = 0;
    std::int64_t members = 0;
    std::int64_t pairs = 0;
  };

  const std::int64_t* row(Index member) const { return pairs_.data() + member * stride_; }
  Sums rounded(const Exact& exact) const;
  void move_reference(SubsetBatch batch);
  Exact sum_by_difference(Subset subset);
  void sum_directly(SubsetBatch batch, std::span<const Index> rows);

  Index stride_;
  double member_unit_, pair_unit_;
  std::vector<std::int64_t> members_;
  Buffer<std::int64_t> pairs_;

  std::vector<std::uint64_t> reference_;
  Exact reference_sums_;
  // For each member, the sum of its pair terms with the members of the reference.
  std::vector<std::int64_t> pull_;

  std::vector<Index> changed_, distant_;
  std::vector<std::int64_t> leaves_;
  std::vector<Sums> sums_;
};

}  // namespace eoc
