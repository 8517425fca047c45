#include "eoc/vote_search.hpp"

#include <algorithm>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"
#include "kernels/vote_distances.hpp"

namespace eoc {
namespace {

constexpr Index kComparisonsPerTask = Index{1} << 26;

using Neighbor = std::pair<std::uint16_t, std::int64_t>;

// Leaves the k nearest rows that `allowed` accepts in `nearest`, in ascending order.
template <class Allowed>
void select_nearest(std::span<const std::uint16_t> distances, Index k, Allowed allowed,
                    std::vector<Neighbor>& nearest) {
  const auto find_below = kernels<VoteDistanceKernels>().find_below;
  const Index n = std::ssize(distances);
  // A heap whose front is the furthest. Rows come in order, so one that ties with it loses.
  nearest.assign(k, {UINT16_MAX, 0});
  for (Index row = 0; (row = find_below(distances.data(), row, n, nearest.front().first)) < n;
       ++row) {
    if (!allowed(row)) continue;
    std::ranges::pop_heap(nearest);
    nearest.back() = {distances[row], row};
    std::ranges::push_heap(nearest);
  }
  require(nearest.front().first < UINT16_MAX, "n_neighbors=", k,
          " is more than the training rows that remain when a row or its group is left out.");
  std::ranges::sort_heap(nearest);
}

}  // namespace

VoteSearch::VoteSearch(VoteView votes)
    : n_rows_(votes.rows),
      n_members_(votes.cols),
      blocks_(round_up(votes.rows, kVoteBlockRows) * votes.cols) {
  require(n_rows_ >= 1 && n_members_ >= 1 && n_members_ <= kMaxMembers,
          "A search of votes needs at least one row, and 1 to ", kMaxMembers, " members.");
  for (Index row = 0; row < n_rows_; ++row) {
    ClassCode* packed = &blocks_[(row & -kVoteBlockRows) * n_members_ + row % kVoteBlockRows];
    for (Index m = 0; m < n_members_; ++m) packed[m * kVoteBlockRows] = votes(row, m);
  }
}

void VoteSearch::find(VoteView queries, LeftOutGroups left_out, MatrixView<std::int64_t> rows,
                      MatrixView<double> distances) const {
  const Index k = rows.cols;
  require(queries.cols == n_members_, "Queries need the votes of ", n_members_, " members.");
  require(k >= 1 && k <= n_rows_, "n_neighbors must be between 1 and ", n_rows_, "; got ", k, ".");
  require(rows.rows == queries.rows && distances.rows == queries.rows && distances.cols == k,
          "Neighbours need shape (", queries.rows, ", ", k, ").");
  const bool grouped = !left_out.training.empty();
  require(!grouped || (std::ssize(left_out.training) == n_rows_ &&
                       std::ssize(left_out.queries) == queries.rows),
          "Each training row and each query needs a group.");

  const Index padded = round_up(n_rows_, kVoteBlockRows);
  const Index grain =
      round_up(ceil_div(kComparisonsPerTask, padded * n_members_), kVoteTileQueries);
  parallel_ranges(queries.rows, grain, [&](Index begin, Index end, int) {
    Buffer<std::uint16_t> storage(kVoteTileQueries * padded + kVoteBlockRows);
    const MatrixView<std::uint16_t> counts{storage.data(), kVoteTileQueries, padded};
    std::vector<std::uint32_t> tile(n_members_ * kVoteTileQueries);
    std::vector<Neighbor> nearest;
    for (Index first = begin; first < end; first += kVoteTileQueries) {
      const Index n = std::min(kVoteTileQueries, end - first);
      for (Index q = 0; q < n; ++q) {
        for (Index m = 0; m < n_members_; ++m) {
          tile[m * kVoteTileQueries + q] = 0x10001u * queries(first + q, m);
        }
      }
      kernels<VoteDistanceKernels>().count(blocks_.data(), n_members_, tile.data(), counts);
      for (Index query = first; query < first + n; ++query) {
        const auto allowed = [&](Index row) {
          return !grouped || left_out.training[row] != left_out.queries[query];
        };
        select_nearest({counts.row(query - first), std::size_t(n_rows_)}, k, allowed, nearest);
        for (Index i = 0; i < k; ++i) std::tie(distances(query, i), rows(query, i)) = nearest[i];
      }
    }
  });
}

}  // namespace eoc
