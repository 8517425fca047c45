// The error of the plurality vote. A tie goes to the first class.
#include <atomic>

#include "eoc/checks.hpp"
#include "eoc/fusion/majority.hpp"
#include "eoc/parallel.hpp"
#include "selection/ballot_box.hpp"
#include "selection/factories.hpp"
#include "selection/lane_tables.hpp"
#include "selection/vote_growth.hpp"

namespace eoc {
namespace {

class VoteError final : public Objective {
 public:
  VoteError(VoteView votes, const Truth& truth)
      : Objective({.n_members = votes.cols, .weighted = true}),
        data_{votes, truth, SampleMasses(truth)} {}

  void score(SubsetBatch batch, std::span<double> losses) override {
    if (data_.votes.cols > kMaxNarrowPool) return score_one_by_one(batch, losses);
    if (boxes_.empty()) fill_boxes();
    const auto add_errors = kernels<BallotKernels>().add_errors;
    const auto errors = LaneTables(batch, data_.votes.cols)
                            .sum_errors(std::ssize(boxes_), [&](Index box, LaneTable table,
                                                                Index smallest, std::int64_t* out) {
                              add_errors(boxes_[box].open_to(smallest), table, out);
                            });
    std::int64_t hopeless = 0;
    for (const BallotBox& box : boxes_) hopeless += box.hopeless_mass();
    for (Index r = 0; r < batch.rows; ++r)
      losses[r] = data_.masses.share(errors.total(r) + hopeless);
  }

  double score_weighted(std::span<const double> weights) override {
    const std::vector<Index> members = members_of(weights);
    std::vector<double> positive;
    for (const Index member : members) positive.push_back(weights[member]);
    std::atomic<std::int64_t> lost = 0;
    parallel_ranges(
        data_.votes.rows, (1 << 15) / std::ssize(members),
        [&](Index begin, Index end, int) { lost += lost_mass(begin, end, members, positive); });
    return data_.masses.share(lost);
  }

  std::unique_ptr<Growth> grow() override { return grow_vote(data_); }

 private:
  std::int64_t lost_mass(Index begin, Index end, std::span<const Index> members,
                         std::span<const double> weights) const {
    std::vector<ClassCode> kept((end - begin) * members.size()), labels(end - begin);
    ClassCode* next = kept.data();
    for (Index sample = begin; sample < end; ++sample) {
      for (const Index member : members) *next++ = data_.votes(sample, member);
    }
    fusion::majority_vote({kept.data(), end - begin, std::ssize(members)}, weights,
                          {end - begin, data_.truth.n_classes, labels.data()});
    std::int64_t mass = 0;
    for (Index i = begin; i < end; ++i)
      mass += data_.masses[i] * (labels[i - begin] != data_.truth.y[i]);
    return mass;
  }

  void fill_boxes() {
    require_memory(8.0 * double(data_.votes.size()), "The vote error's tables");
    const Index grain = std::max<Index>(64, (1 << 17) / (data_.votes.cols + 16));
    std::vector<BallotBox> boxes(ceil_div(data_.votes.rows, grain));
    parallel_ranges(data_.votes.rows, grain, [&](Index begin, Index end, int) {
      boxes[begin / grain] = BallotBox(data_.votes, data_.truth, data_.masses, begin, end);
    });
    boxes_ = std::move(boxes);
  }

  LabelledVotes data_;
  std::vector<BallotBox> boxes_;
};

}  // namespace

std::unique_ptr<Objective> make_vote_error(VoteView votes, const Truth& truth) {
  return std::make_unique<VoteError>(votes, truth);
}

}  // namespace eoc
