#include "selection/vote_growth.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "eoc/parallel.hpp"
#include "eoc/scores.hpp"
#include "kernels/ballots.hpp"

namespace eoc {
namespace {

struct Voter {
  Index member;
  double weight;
};

// One sample's votes by class.
class Count {
 public:
  explicit Count(Index n_classes) : weights_(n_classes) {}

  // The true class's lead over its strongest rival. Losing a tie costs `tie` votes.
  double lead(const ClassCode* votes, ClassCode truth, std::span<const Voter> voters, double tie) {
    for (const auto [member, weight] : voters) weights_[votes[member]] += weight;
    right_ = std::exchange(weights_[truth], -1);
    double strongest = truth > 0 ? tie : 0;
    for (const Voter& voter : voters) {
      const ClassCode vote = votes[voter.member];
      strongest = std::max(strongest, weights_[vote] + tie * (vote < truth));
    }
    weights_[truth] = 0;
    return right_ - strongest;
  }

  // Ends the sample. Calls visit(class) for each rival with votes whose strength is above `bar`.
  template <class Visit>
  void clear(const ClassCode* votes, ClassCode truth, std::span<const Voter> voters, double bar,
             Visit visit) {
    for (const Voter& voter : voters) {
      const ClassCode vote = votes[voter.member];
      const double weight = std::exchange(weights_[vote], 0);
      if ((weight + (vote < truth) > bar) & (weight > 0)) visit(vote);
    }
  }

  void clear(const ClassCode* votes, std::span<const Voter> voters) {
    for (const Voter& voter : voters) weights_[votes[voter.member]] = 0;
  }

  double right() const { return right_; }

 private:
  std::vector<double> weights_;
  double right_ = 0;
};

// One more vote moves a sample's lead by at most 1, so a sample is counted again only when enough
// rounds have passed for the next vote to matter.
class VoteGrowth final : public Growth {
 public:
  explicit VoteGrowth(const LabelledVotes& data)
      : data_(data), due_(data.votes.rows), lost_(data.votes.rows) {}

  void score_additions(std::span<const Index> candidates, std::span<double> losses) override {
    const auto [first, last] = std::ranges::minmax(candidates);
    const Index n = last + 1 - first;
    // The last entry is shared by all the candidates.
    std::vector errors(max_threads(), Buffer<std::int64_t>(n + 1));
    parallel_ranges(
        data_.votes.rows, std::max<Index>(1024, (1 << 18) / (n + 64)),
        [&](Index begin, Index end, int thread) { add_errors(begin, end, first, errors[thread]); });
    std::ranges::transform(candidates, losses.begin(), [&](Index member) {
      std::int64_t mass = 0;
      for (const auto& part : errors) mass += part[member - first] + part[n];
      return double(mass) / double(data_.masses.total());
    });
  }

  void add(Index member) override {
    auto found = std::ranges::find(voters_, member, &Voter::member);
    if (found == voters_.end()) found = voters_.insert(found, {member, 0});
    ++found->weight;
    ++round_;
  }

 private:
  void add_errors(Index begin, Index end, Index first_member, std::span<std::int64_t> errors) {
    const auto add_where_voted = kernels<BallotKernels>().add_where_voted;
    Count count(data_.truth.n_classes);
    std::int64_t shared = 0;
    for (Index sample = begin; sample < end; ++sample) {
      if (due_[sample] <= round_) {
        const ClassCode* votes = data_.votes.row(sample);
        const ClassCode truth = data_.truth.y[sample];
        const std::int64_t mass = data_.masses[sample];
        const auto charge = [&](Index low, Index n_classes, std::int64_t change) {
          add_where_voted(votes + first_member, std::ssize(errors) - 1, ClassCode(low),
                          ClassCode(n_classes), change, errors.data());
        };
        const auto lead = static_cast<Index>(count.lead(votes, truth, voters_, 1));
        lost_[sample] = lead < 0 || round_ == 0;
        due_[sample] = round_ + (lead < 0 ? -lead - 1 : lead);
        if (lead == -1 || round_ == 0) charge(truth, 1, -mass);
        // Against a single vote, any class before the true one wins with its first.
        if (lead == 0 && count.right() == 1) charge(0, truth, mass);
        if (lead == 0) {
          count.clear(votes, truth, voters_, count.right() - 1,
                      [&](ClassCode c) { charge(c, 1, mass); });
        } else {
          count.clear(votes, voters_);
        }
      }
      shared += data_.masses[sample] * lost_[sample];
    }
    errors.back() += shared;
  }

  const LabelledVotes& data_;
  std::vector<Voter> voters_;
  Index round_ = 0;
  std::vector<Index> due_;
  std::vector<std::uint8_t> lost_;
};

}  // namespace

double weighted_vote_error(const LabelledVotes& data, std::span<const double> member_weights) {
  std::vector<Voter> voters;
  for (Index member = 0; member < data.votes.cols; ++member) {
    if (member_weights[member] > 0) voters.push_back({member, member_weights[member]});
  }
  const double rounding = kTieTolerance * std::ranges::max(member_weights);
  std::vector<std::int64_t> errors(max_threads());
  parallel_ranges(
      data.votes.rows, (1 << 15) / std::ssize(voters), [&](Index begin, Index end, int thread) {
        Count count(data.truth.n_classes);
        std::int64_t mass = 0;
        for (Index sample = begin; sample < end; ++sample) {
          const ClassCode* votes = data.votes.row(sample);
          mass += data.masses[sample] *
                  (count.lead(votes, data.truth.y[sample], voters, 2 * rounding) < -rounding);
          count.clear(votes, voters);
        }
        errors[thread] += mass;
      });
  return double(std::reduce(errors.begin(), errors.end())) / double(data.masses.total());
}

std::unique_ptr<Growth> grow_vote(const LabelledVotes& data) {
  return std::make_unique<VoteGrowth>(data);
}

}  // namespace eoc
