#include "selection/vote_growth.hpp"

#include <algorithm>
#include <utility>

#include "diversity/thread_totals.hpp"
#include "eoc/parallel.hpp"
#include "kernels/wrong_votes.hpp"
#include "selection/member_counts.hpp"

namespace eoc {
namespace {

using Voter = MemberCounts::Entry;

// One sample's votes. A class's strength is its votes, and one more if it would win a tie with the
// true class.
class VoteCounter {
 public:
  VoteCounter(Index n_classes, std::span<const Voter> voters)
      : voters_(voters), counts_(n_classes), voted_(voters.size()), strengths_(voters.size()) {}

  // The true class's votes less its strongest rival's strength: negative if it loses.
  Index count(const ClassCode* votes, ClassCode truth) {
    for (std::size_t i = 0; i < voters_.size(); ++i) {
      counts_[voted_[i] = votes[voters_[i].member]] += voters_[i].count;
    }
    right_ = std::exchange(counts_[truth], 0);
    Index strongest = truth > 0;
    for (std::size_t i = 0; i < voters_.size(); ++i) {
      const Index n_votes = std::exchange(counts_[voted_[i]], 0);
      strengths_[i] = n_votes + ((n_votes > 0) & (voted_[i] < truth));
      strongest = std::max(strongest, strengths_[i]);
    }
    return right_ - strongest;
  }

  Index right() const { return right_; }

  // The rivals with votes that one more would carry past the true class, which is ahead.
  template <class Visit>
  void for_each_threat(Visit visit) const {
    for (std::size_t i = 0; i < voters_.size(); ++i) {
      if (strengths_[i] == right_) visit(voted_[i]);
    }
  }

 private:
  std::span<const Voter> voters_;
  std::vector<std::int32_t> counts_;
  std::vector<ClassCode> voted_;
  std::vector<Index> strengths_;
  Index right_ = 0;
};

// One more vote moves a sample's margin by at most 1, so a sample is counted again only when enough
// rounds have passed for the next vote to matter.
class VoteGrowth final : public Growth {
 public:
  explicit VoteGrowth(const LabelledVotes& data)
      : data_(data), due_(data.votes.rows), lost_(data.votes.rows) {}

  void score_additions(std::span<const Index> candidates, std::span<double> losses) override {
    const Index first = std::ranges::min(candidates), n = std::ranges::max(candidates) + 1 - first;
    // The last entry is shared by all the candidates.
    ThreadTotals errors(n + 1);
    parallel_ranges(data_.votes.rows, std::max<Index>(1024, (1 << 18) / (n + 64)),
                    [&](Index begin, Index end, int thread) {
                      add_errors(begin, end, first, errors.of(thread));
                    });
    std::ranges::transform(candidates, losses.begin(), [&](Index member) {
      return data_.fixed_weights.fraction(errors.total(member - first) + errors.total(n));
    });
  }

  void add(Index member) override { chosen_.add(member); }

 private:
  void add_errors(Index begin, Index end, Index first_member, std::span<std::int64_t> errors) {
    const auto add_where_voted = kernels<WrongVoteKernels>().add_where_voted;
    VoteCounter counter(data_.truth.n_classes, chosen_.entries());
    const Index round = chosen_.size();
    std::int64_t shared = 0;
    for (Index sample = begin; sample < end; ++sample) {
      if (due_[sample] <= round) {
        const ClassCode* votes = data_.votes.row(sample);
        const ClassCode truth = data_.truth.y[sample];
        const std::int64_t weight = data_.fixed_weights[sample];
        const auto charge = [&](Index low, Index n_classes, std::int64_t change) {
          add_where_voted(votes + first_member, std::ssize(errors) - 1, ClassCode(low),
                          ClassCode(n_classes), change, errors.data());
        };
        const Index margin = counter.count(votes, truth);
        lost_[sample] = margin < 0 || round == 0;
        due_[sample] = round + (margin < 0 ? -margin - 1 : margin);
        if (margin == -1 || round == 0) {
          charge(truth, 1, -weight);
        } else if (margin == 0) {
          // Against a single vote, any class before the true one wins with its first.
          if (counter.right() == 1) charge(0, truth, weight);
          counter.for_each_threat([&](ClassCode rival) { charge(rival, 1, weight); });
        }
      }
      shared += data_.fixed_weights[sample] * lost_[sample];
    }
    errors.back() += shared;
  }

  const LabelledVotes& data_;
  MemberCounts chosen_;
  std::vector<Index> due_;
  std::vector<std::uint8_t> lost_;
};

}  // namespace

std::unique_ptr<Growth> grow_vote(const LabelledVotes& data) {
  return std::make_unique<VoteGrowth>(data);
}

}  // namespace eoc
