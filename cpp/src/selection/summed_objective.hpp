// Objectives whose loss follows from the sum of one row of numbers for each member.
#pragma once

#include <algorithm>
#include <memory>
#include <numeric>

#include "eoc/buffer.hpp"
#include "eoc/parallel.hpp"
#include "eoc/selection/objective.hpp"
#include "kernels/member_sums.hpp"
#include "selection/subset_differences.hpp"
#include "selection/table.hpp"

namespace eoc {

template <class Real>
class SummedObjective : public Objective {
 public:
  void score(SubsetBatch batch, std::span<double> losses) final {
    const MemberLists whole(batch);
    std::vector<Query> queries;
    for (Index r = 0; r < batch.rows; ++r) {
      const RowSum<Real> sum = sum_of(nullptr, whole[r]);
      queries.push_back({sum, sum, double(whole[r].size())});
    }
    const SubsetDifferences differences(batch);
    Buffer<double> typical(n_tiles_ * kSumTile);
    write(sum_of(nullptr, differences.typical_members()), typical);
    for (Index r = 0; r < batch.rows; ++r) {
      const auto [added, removed] = differences[r];
      if (added.size() + removed.size() + 2 < whole[r].size())
        queries[r].quick = sum_of(typical.data(), added, removed);
    }
    // The subsets share rows, so a part of every row should stay in the cache.
    score_sums(queries, std::clamp<Index>(512 / n_members(), 1, 16), losses);
  }

  double score_weighted(std::span<const double> weights) final {
    const std::vector<Index> members = members_of(weights);
    Buffer<double> sums(n_tiles_ * kSumTile);
    for_tile_ranges(std::ssize(members), [&](Index first, Index end) {
      for (const Index member : members) {
        const Real* values = rows_.view().row(member);
        const double weight = weights[member];
        for (Index i = first * kSumTile; i < end * kSumTile; ++i) sums[i] += weight * values[i];
      }
    });
    const double size = std::accumulate(weights.begin(), weights.end(), 0.0);
    double loss;
    const Query query{sum_of(sums.data(), {}), sum_of(sums.data(), {}), size};
    score_sums({&query, 1}, kStreamedTiles, {&loss, 1});
    return loss;
  }

  std::unique_ptr<Growth> grow() final { return std::make_unique<SumGrowth>(*this); }

 protected:
  struct Query {
    RowSum<Real> sum;
    // The same from fewer rows. It may subtract, and so lose the digits of a small sum.
    RowSum<Real> quick;
    // The members' total weight.
    double size;
  };

  SummedObjective(Index n_members, bool maximized)
      : Objective({.n_members = n_members, .maximized = maximized, .weighted = true}) {}

  // `tiles_at_once` is how much of a row to take before turning to the next query.
  virtual void score_sums(std::span<const Query> queries, Index tiles_at_once,
                          std::span<double> losses) const = 0;

  MatrixView<Real> allocate(Index n_tiles) {
    n_tiles_ = n_tiles;
    rows_ = Table<Real>(n_members(), n_tiles * kSumTile, "The objective's table");
    return rows_.view();
  }

  // For each query, the sum of part(query, first, end) over ranges that cover `n_tiles`. The ranges
  // do not depend on the threads or on the other queries, so neither does the rounding.
  template <class Part>
  static std::vector<double> sum_parts(std::span<const Query> queries, Index n_tiles,
                                       Index tiles_at_once, double tiles_per_unit, Part part) {
    const Index n_queries = std::ssize(queries);
    const Index range = round_up(ceil_div(std::max<Index>(n_tiles, 1), 64), tiles_at_once);
    const Index n_ranges = ceil_div(n_tiles, range);
    const double work = double(range) * tiles_per_unit *
                        double(queries[0].quick.n_added + queries[0].quick.n_removed + 1);
    const Index group =
        std::clamp<Index>(Index(4096 / work), std::min<Index>(32, n_queries), n_queries);
    const Index n_groups = ceil_div(n_queries, group);
    std::vector<double> partial(n_ranges * n_queries);
    const auto run = [&](Index task, int) {
      const Index r = task / n_groups, first_query = task % n_groups * group;
      const Index end = std::min(n_tiles, (r + 1) * range);
      for (Index first = r * range; first < end; first += tiles_at_once) {
        if (first > r * range) poll_interrupt();
        for (Index q = first_query; q < std::min(n_queries, first_query + group); ++q) {
          partial[r * n_queries + q] +=
              part(queries[q], first, std::min(end, first + tiles_at_once));
        }
      }
    };
    if (work * double(n_ranges * n_queries) > 32768) {
      parallel_for(n_ranges * n_groups, run);
    } else {
      for (Index task = 0; task < n_ranges * n_groups; ++task) run(task, 0);
    }
    std::vector<double> totals(n_queries);
    for (Index r = 0; r < n_ranges; ++r) {
      for (Index q = 0; q < n_queries; ++q) totals[q] += partial[r * n_queries + q];
    }
    return totals;
  }

  Index n_members() const { return traits().n_members; }
  Index n_tiles() const { return n_tiles_; }

  const MemberSumKernels<Real>& kernel_ = kernels<MemberSumKernels<Real>>();

 private:
  static constexpr Index kStreamedTiles = 20;

  class SumGrowth final : public Growth {
   public:
    explicit SumGrowth(const SummedObjective& objective)
        : objective_(objective), sums_(objective.n_tiles_ * kSumTile) {}

    void score_additions(std::span<const Index> candidates, std::span<double> losses) override {
      queries_.clear();
      for (const Index& member : candidates)
        queries_.push_back({plus(member), plus(member), size_ + 1});
      objective_.score_sums(queries_, kStreamedTiles, losses);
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

  RowSum<Real> sum_of(const double* base, std::span<const Index> added,
                      std::span<const Index> removed = {}) const {
    return {rows_.view(),      base,           added.data(),
            std::ssize(added), removed.data(), std::ssize(removed)};
  }

  template <class Task>
  void for_tile_ranges(Index n_rows, Task task) const {
    parallel_ranges(n_tiles_, (1 << 12) / (n_rows + 1),
                    [&](Index first, Index end, int) { task(first, end); });
  }

  void write(const RowSum<Real>& sum, Buffer<double>& out) const {
    for_tile_ranges(sum.n_added, [&](Index first, Index end) {
      kernel_.write(sum, first, end, &out[first * kSumTile]);
    });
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
