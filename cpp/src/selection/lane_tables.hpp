// A batch of subsets with one in each lane, in tiles that kernels/wrong_votes.hpp describes.
#pragma once

#include <functional>

#include "diversity/thread_totals.hpp"
#include "eoc/buffer.hpp"
#include "eoc/selection/subsets.hpp"
#include "kernels/wrong_votes.hpp"

namespace eoc {

class LaneTables {
 public:
  // Adds each lane's errors on one part of the samples. `smallest` is the least size in the table.
  using AddErrors =
      std::function<void(Index part, LaneTable table, Index smallest, std::int64_t* errors)>;

  LaneTables(SubsetBatch batch, Index n_members);

  Index size(Index subset) const { return sizes_[subset]; }
  // Each subset's total over the parts.
  ThreadTotals sum_errors(Index n_parts, const AddErrors& add) const;

 private:
  Index n_subsets_, n_tiles_, tile_size_;
  Buffer<std::uint8_t> rows_;
  std::vector<Index> sizes_, smallest_;
};

}  // namespace eoc
