// The error of the plurality vote. A tie goes to the first class.
#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"
#include "selection/ballot_box.hpp"
#include "selection/factories.hpp"
#include "selection/vote_growth.hpp"

namespace eoc {
namespace {

class VoteError final : public Objective {
 public:
  VoteError(VoteView votes, const Truth& truth)
      : Objective({.n_members = votes.cols, .weighted = true}),
        data_{votes, truth, SampleMasses(truth)} {}

  void score(SubsetBatch batch, std::span<double> losses) override {
    if (boxes_.empty()) fill_boxes();
    Index largest = 0;
    for (Index r = 0; r < batch.rows; ++r)
      largest = std::max(largest, size_of(subset_at(batch, r)));
    const auto& kernel = kernels<BallotKernels>();
    // A count must leave room for the tie-break and for the kernel's mark of a decided lane.
    if (largest < 255) return score_in_lanes(batch, losses, kernel.add_errors8);
    score_in_lanes(batch, losses, kernel.add_errors16);
  }

  double score_weighted(std::span<const double> weights) override {
    return weighted_vote_error(data_, weights);
  }

  std::unique_ptr<Growth> grow() override { return grow_vote(data_); }

 private:
  void fill_boxes() {
    require_memory(8.0 * double(data_.votes.size()), "The vote error's tables");
    const Index grain = std::max<Index>(64, (1 << 17) / (data_.votes.cols + 16));
    std::vector<BallotBox> boxes(ceil_div(data_.votes.rows, grain));
    parallel_ranges(data_.votes.rows, grain, [&](Index begin, Index end, int) {
      boxes[begin / grain] = BallotBox(data_.votes, data_.truth, data_.masses, begin, end);
    });
    boxes_ = std::move(boxes);
  }

  template <class Count>
  void score_in_lanes(SubsetBatch batch, std::span<double> losses,
                      void (*add_errors)(Ballots, LaneTable<Count>, std::int64_t*)) const {
    constexpr Index tile = kBallotTileBytes / sizeof(Count);
    const Index n_tiles = ceil_div(batch.rows, tile), tile_size = (data_.votes.cols + 1) * tile;
    Buffer<Count> tables(n_tiles * tile_size);
    std::vector<Index> smallest(n_tiles, data_.votes.cols);
    for (Index r = 0; r < batch.rows; ++r) {
      Count* lane = tables.data() + r / tile * tile_size + r % tile;
      for_each_member(subset_at(batch, r), [&](Index member) { lane[member * tile] = 1; });
      const Index size = size_of(subset_at(batch, r));
      lane[data_.votes.cols * tile] = static_cast<Count>(size);
      smallest[r / tile] = std::min(smallest[r / tile], size);
    }
    std::vector errors(max_threads(), Buffer<std::int64_t>(n_tiles * tile));
    const auto count = [&](Index task, int thread) {
      const Index t = task / std::ssize(boxes_);
      add_errors(boxes_[task % std::ssize(boxes_)].open_to(smallest[t]),
                 {tables.data() + t * tile_size, std::min(tile, batch.rows - t * tile)},
                 errors[thread].data() + t * tile);
    };
    parallel_for(n_tiles * std::ssize(boxes_), count);
    std::int64_t hopeless = 0;
    for (const BallotBox& box : boxes_) hopeless += box.hopeless_mass();
    for (Index r = 0; r < batch.rows; ++r) {
      std::int64_t lost = hopeless;
      for (const auto& part : errors) lost += part[r];
      losses[r] = double(lost) / double(data_.masses.total());
    }
  }

  LabelledVotes data_;
  std::vector<BallotBox> boxes_;
};

}  // namespace

std::unique_ptr<Objective> make_vote_error(VoteView votes, const Truth& truth) {
  return std::make_unique<VoteError>(votes, truth);
}

}  // namespace eoc
