// Objectives whose loss follows from the sum of one row of numbers for each member.
#pragma once

#include <algorithm>
#include <memory>
#include <numeric>

#include "eoc/buffer.hpp"
#include "eoc/parallel.hpp"
#include "eoc/selection/objective.hpp"
#include "kernels/member_sums.hpp"
#include "selection/table.hpp"

namespace eoc {

template <class Real>
class SummedObjective : public Objective {
 public:
  void score(SubsetBatch batch, std::span<double> losses) override {
    const MemberLists members(batch);
    score_sums(queries_of(members, batch.rows), losses);
  }

  double score_weighted(std::span<const double> weights) final {
    const std::vector<Index> members = members_of(weights);
    Buffer<double> sums(n_tiles_ * kSumTile);
    for_columns(std::ssize(members), [&](Index first, Index end) {
      for (const Index member : members) {
        const Real* values = rows_.view().row(member);
        const double weight = weights[member];
        for (Index i = first; i < end; ++i) sums[i] += weight * values[i];
      }
    });
    const double size = std::accumulate(weights.begin(), weights.end(), 0.0);
    double loss;
    const Query query{sum_of(sums.data(), {}), size};
    score_sums({&query, 1}, {&loss, 1});
    return loss;
  }

  std::unique_ptr<Growth> grow() final { return std::make_unique<SumGrowth>(*this); }

 protected:
  struct Query {
    RowSum<Real> sum;
    // The members' total weight.
    double size;
  };

  SummedObjective(Index n_members, bool maximized)
      : Objective({.n_members = n_members, .maximized = maximized, .weighted = true}) {}

  virtual void score_sums(std::span<const Query> queries, std::span<double> losses) const = 0;

  std::vector<Query> queries_of(const MemberLists& members, Index n_subsets) const {
    std::vector<Query> queries;
    for (Index r = 0; r < n_subsets; ++r) {
      queries.push_back({sum_of(nullptr, members[r]), double(members[r].size())});
    }
    return queries;
  }

  MatrixView<Real> allocate(Index n_tiles) {
    n_tiles_ = n_tiles;
    rows_ = Table<Real>(n_members(), n_tiles * kSumTile, "The objective's table");
    return rows_.view();
  }

  RowSum<Real> sum_of(const double* base, std::span<const Index> added,
                      std::span<const Index> removed = {}) const {
    return {rows_.view(),      base,           added.data(),
            std::ssize(added), removed.data(), std::ssize(removed)};
  }

  void write(const RowSum<Real>& sum, Buffer<double>& out) const {
    for_columns(sum.n_added,
                [&](Index first, Index end) { kernel_.write(sum, first, end, &out[first]); });
  }

  Index n_members() const { return traits().n_members; }
  Index n_tiles() const { return n_tiles_; }

  const MemberSumKernels<Real>& kernel_ = kernels<MemberSumKernels<Real>>();

 private:
  class SumGrowth final : public Growth {
   public:
    explicit SumGrowth(const SummedObjective& objective)
        : objective_(objective), sums_(objective.n_tiles_ * kSumTile) {}

    void score_additions(std::span<const Index> candidates, std::span<double> losses) override {
      queries_.clear();
      for (const Index& member : candidates) queries_.push_back({plus(member), size_ + 1});
      objective_.score_sums(queries_, losses);
    }

    void add(Index member) override {
      objective_.write(plus(member), sums_);
      ++size_;
    }

   private:
    RowSum<Real> plus(const Index& member) const {
      return objective_.sum_of(sums_.data(), {&member, 1});
    }

    const SummedObjective& objective_;
    Buffer<double> sums_;
    double size_ = 0;
    std::vector<Query> queries_;
  };

  // Runs task(first, end) on ranges of whole tiles' columns.
  template <class Task>
  void for_columns(Index n_rows, Task task) const {
    parallel_ranges(n_tiles_, (1 << 12) / (n_rows + 1),
                    [&](Index first, Index end, int) { task(first * kSumTile, end * kSumTile); });
  }

  Index n_tiles_ = 0;
  Table<Real> rows_;
};

// Fills one tile of each member's row with value(member, i) for i below `count`, then `padding`.
template <class Real, class Value>
void fill_tile(MatrixView<Real> rows, Index tile, Index count, Real padding, Value value) {
  constexpr Index kStep = 64 / sizeof(Real);
  // A cache line of each row at a time keeps the samples that are being read few.
  for (Index first = 0; first < kSumTile; first += kStep) {
    for (Index member = 0; member < rows.rows; ++member) {
      Real* out = rows.row(member) + tile * kSumTile;
      for (Index i = first; i < first + kStep; ++i) out[i] = i < count ? value(member, i) : padding;
    }
  }
}

}  // namespace eoc
