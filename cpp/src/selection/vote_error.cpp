// The error of the plurality vote. A tie goes to the first class.
//
// Most votes are right, so only each sample's wrong votes are kept, grouped by the class that they
// name. The kernel counts them for up to 128 subsets at once, one subset in each byte of a vector.
// The samples are sorted by the ensemble size from which they cannot be lost, so a batch of large
// subsets reads only the hard samples at the front.
#include <atomic>

#include "eoc/checks.hpp"
#include "eoc/fusion/majority.hpp"
#include "eoc/parallel.hpp"
#include "selection/factories.hpp"
#include "selection/lane_tables.hpp"
#include "selection/vote_growth.hpp"
#include "selection/wrong_vote_block.hpp"

namespace eoc {
namespace {

class VoteError final : public Objective {
 public:
  VoteError(VoteView votes, const Truth& truth)
      : Objective({.n_members = votes.cols, .weighted = true}),
        data_{votes, truth, FixedWeights(truth)} {}

  void score(SubsetBatch batch, std::span<double> losses) override {
    if (data_.votes.cols > kMaxNarrowPool) return score_one_by_one(batch, losses);
    if (blocks_.empty()) fill_blocks();
    const auto add_errors = kernels<WrongVoteKernels>().add_errors;
    const auto errors =
        LaneTables(batch, data_.votes.cols)
            .sum_errors(std::ssize(blocks_),
                        [&](Index block, LaneTable table, Index smallest, std::int64_t* out) {
                          add_errors(blocks_[block].losable_by(smallest), table, out);
                        });
    std::int64_t always_wrong = 0;
    for (const WrongVoteBlock& block : blocks_) always_wrong += block.always_wrong_weight();
    for (Index r = 0; r < batch.rows; ++r)
      losses[r] = data_.fixed_weights.fraction(errors.total(r) + always_wrong);
  }

  double score_weighted(std::span<const double> weights) override {
    const std::vector<Index> members = members_of(weights);
    std::vector<double> positive;
    for (const Index member : members) positive.push_back(weights[member]);
    std::atomic<std::int64_t> lost = 0;
    parallel_ranges(
        data_.votes.rows, (1 << 15) / std::ssize(members),
        [&](Index begin, Index end, int) { lost += wrong_weight(begin, end, members, positive); });
    return data_.fixed_weights.fraction(lost);
  }

  std::unique_ptr<Growth> grow() override { return grow_vote(data_); }

 private:
  std::int64_t wrong_weight(Index begin, Index end, std::span<const Index> members,
                            std::span<const double> weights) const {
    std::vector<ClassCode> kept((end - begin) * members.size()), labels(end - begin);
    ClassCode* next = kept.data();
    for (Index sample = begin; sample < end; ++sample) {
      for (const Index member : members) *next++ = data_.votes(sample, member);
    }
    fusion::majority_vote({kept.data(), end - begin, std::ssize(members)}, weights,
                          {end - begin, data_.truth.n_classes, labels.data()});
    std::int64_t weight = 0;
    for (Index i = begin; i < end; ++i)
      weight += data_.fixed_weights[i] * (labels[i - begin] != data_.truth.y[i]);
    return weight;
  }

  void fill_blocks() {
    require_memory(8.0 * double(data_.votes.size()), "The vote error's tables");
    const Index grain = std::max<Index>(64, (1 << 17) / (data_.votes.cols + 16));
    std::vector<WrongVoteBlock> blocks(ceil_div(data_.votes.rows, grain));
    parallel_ranges(data_.votes.rows, grain, [&](Index begin, Index end, int) {
      blocks[begin / grain] =
          WrongVoteBlock(data_.votes, data_.truth, data_.fixed_weights, begin, end);
    });
    blocks_ = std::move(blocks);
  }

  LabelledVotes data_;
  std::vector<WrongVoteBlock> blocks_;
};

}  // namespace

std::unique_ptr<Objective> make_vote_error(VoteView votes, const Truth& truth) {
  return std::make_unique<VoteError>(votes, truth);
}

}  // namespace eoc
