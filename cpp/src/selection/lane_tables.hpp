// A batch of subsets with one in each lane, in tiles that kernels/ballots.hpp describes.
#pragma once

#include <algorithm>

#include "eoc/buffer.hpp"
#include "eoc/parallel.hpp"
#include "eoc/selection/subsets.hpp"
#include "kernels/ballots.hpp"

namespace eoc {

template <class Count>
class LaneTables {
 public:
  static constexpr Index kTile = kBallotTileBytes / sizeof(Count);

  LaneTables(SubsetBatch batch, Index n_members)
      : tile_size_((n_members + 1) * kTile), rows_(ceil_div(batch.rows, kTile) * tile_size_) {
    for (Index r = 0; r < batch.rows; ++r) {
      Count* lane = rows_.data() + r / kTile * tile_size_ + r % kTile;
      for_each_member(subset_at(batch, r), [=](Index member) { lane[member * kTile] = 1; });
      sizes_.push_back(size_of(subset_at(batch, r)));
      lane[n_members * kTile] = static_cast<Count>(sizes_.back());
    }
  }

  Index size(Index subset) const { return sizes_[subset]; }

  // Runs add(part, table, sizes, errors) on each part and tile. Returns each subset's total.
  template <class Add>
  std::vector<std::int64_t> sum_errors(Index n_parts, Add add) const {
    const Index n_subsets = std::ssize(sizes_), n_tiles = ceil_div(n_subsets, kTile);
    Buffer<std::int64_t> errors(max_threads() * n_tiles * kTile);
    parallel_for(n_tiles * n_parts, [&](Index task, int thread) {
      const Index tile = task / n_parts, n_lanes = std::min(kTile, n_subsets - tile * kTile);
      add(task % n_parts, LaneTable<Count>{rows_.data() + tile * tile_size_, n_lanes},
          std::span(sizes_).subspan(tile * kTile, n_lanes),
          &errors[(thread * n_tiles + tile) * kTile]);
    });
    std::vector<std::int64_t> totals(n_subsets);
    for (Index first = 0; first < std::ssize(errors); first += n_tiles * kTile) {
      for (Index r = 0; r < n_subsets; ++r) totals[r] += errors[first + r];
    }
    return totals;
  }

 private:
  Index tile_size_;
  Buffer<Count> rows_;
  std::vector<Index> sizes_;
};

}  // namespace eoc
