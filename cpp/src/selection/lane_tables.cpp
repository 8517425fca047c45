#include "selection/lane_tables.hpp"

#include <algorithm>

#include "eoc/parallel.hpp"

namespace eoc {

LaneTables::LaneTables(SubsetBatch batch, Index n_members)
    : n_subsets_(batch.rows),
      n_tiles_(ceil_div(batch.rows, kSubsetLanes)),
      tile_size_(n_members * kSubsetLanes),
      rows_(n_tiles_ * tile_size_),
      sizes_(n_tiles_ * kSubsetLanes),
      smallest_(n_tiles_, n_members) {
  // A word of members at a time, so that the rows being written stay in the cache.
  for (Index w = 0; w < batch.cols; ++w) {
    for (Index r = 0; r < batch.rows; ++r) {
      std::uint8_t* lane =
          &rows_[r / kSubsetLanes * tile_size_ + w * 64 * kSubsetLanes + r % kSubsetLanes];
      for_each_member({&batch(r, w), 1}, [=](Index member) { lane[member * kSubsetLanes] = 1; });
    }
  }
  for (Index r = 0; r < batch.rows; ++r) {
    sizes_[r] = size_of(subset_at(batch, r));
    smallest_[r / kSubsetLanes] = std::min(smallest_[r / kSubsetLanes], sizes_[r]);
  }
}

ThreadTotals LaneTables::sum_errors(Index n_parts, const AddErrors& add) const {
  ThreadTotals errors(std::ssize(sizes_));
  parallel_for(n_tiles_ * n_parts, [&](Index task, int thread) {
    const Index tile = task / n_parts, first = tile * kSubsetLanes;
    add(task % n_parts,
        {&rows_[tile * tile_size_], &sizes_[first], std::min(kSubsetLanes, n_subsets_ - first)},
        smallest_[tile], &errors.of(thread)[first]);
  });
  return errors;
}

}  // namespace eoc
