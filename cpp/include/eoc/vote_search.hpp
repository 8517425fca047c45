// The training rows on which a pool voted most as it votes on a query.
#pragma once

#include "eoc/buffer.hpp"
#include "eoc/neighbors.hpp"

namespace eoc {

// The distance between two rows is the number of members whose votes differ. Of two rows at the
// same distance, the earlier is the nearer. `find` may be called from several threads at once.
class VoteSearch {
 public:
  static constexpr Index kMaxMembers = 65534;

  explicit VoteSearch(VoteView votes);

  // Each query's neighbours and their distances, nearest first. k is the width of `rows`.
  void find(VoteView queries, LeftOutGroups left_out, MatrixView<std::int64_t> rows,
            MatrixView<double> distances) const;

 private:
  Index n_rows_;
  Index n_members_;
  Buffer<ClassCode> blocks_;
};

}  // namespace eoc
