// The error of the pairwise-confusion majority rule, each sample judged without its own counts.
// A pair's vote does not depend on the other members, so the wrong votes are listed once.
#include <atomic>
#include <numeric>

#include "eoc/checks.hpp"
#include "eoc/diversity/ensemble.hpp"
#include "eoc/grouped.hpp"
#include "eoc/parallel.hpp"
#include "kernels/pair_ballots.hpp"
#include "selection/counting_sort.hpp"
#include "selection/factories.hpp"
#include "selection/lane_tables.hpp"
#include "selection/left_out_votes.hpp"

namespace eoc {
namespace {

Index pairs_among(Index size) { return size * (size - 1) / 2; }

// The units in one vote: a multiple of as many tie sizes as 31 bits leave room for.
Index units_per_vote(Index n_members) {
  Index units = 1;
  for (Index tied = 2; std::lcm(units, tied) * (pairs_among(n_members) + 1) < Index{1} << 31;
       ++tied) {
    units = std::lcm(units, tied);
  }
  return units;
}

void require_room(double n_dissents) {
  require_memory(n_dissents * 2 * sizeof(Dissent), "The table of the pairs' wrong votes");
}

class PcmError final : public Objective {
 public:
  PcmError(VoteView votes, const Truth& truth)
      : Objective({.n_members = votes.cols}),
        masses_(truth),
        units_(units_per_vote(votes.cols)),
        lone_errors_(votes.cols),
        grain_(
            std::max(ceil_div(votes.rows, 512), ceil_div(1 << 18, pairs_among(votes.cols) + 16))),
        boxes_(ceil_div(votes.rows, grain_)) {
    require(votes.rows < Index{1} << 32, "pcm_error takes fewer than 2^32 samples.");
    const std::vector<double> accuracies = member_accuracies(votes, truth);
    const double errors = double(votes.cols) - std::reduce(accuracies.begin(), accuracies.end());
    require_room(double(votes.rows) * double(votes.cols) * errors / 2);
    auto dissents = list_dissents(votes, truth);
    parallel_for(std::ssize(boxes_), [&](Index box, int) {
      std::vector<Dissent> all;
      for (auto& by_box : dissents) {
        const std::vector<Dissent> part = std::move(by_box[box]);
        all.insert(all.end(), part.begin(), part.end());
      }
      sort_by_descending_key(all, [&](const Dissent& d) { return d.sample - box * grain_; });
      fill_box(all, truth, boxes_[box]);
    });
  }

  void score(SubsetBatch batch, std::span<double> losses) override {
    const LaneTables tables(batch, traits().n_members);
    const auto add_errors = kernels<PairBallotKernels>().add_errors;
    const auto errors = tables.sum_errors(
        std::ssize(boxes_), [&](Index box, LaneTable table, Index smallest, std::int64_t* out) {
          std::int32_t units[kBallotLanes] = {};
          for (Index lane = 0; lane < table.n_lanes; ++lane)
            units[lane] = std::int32_t(pairs_among(table.sizes[lane]) * units_);
          const Index fewest = pairs_among(smallest) * units_;
          for (const PairBallot& ballot : boxes_[box].ballots) {
            if (ballot.safe_units > fewest)
              add_errors(ballot, boxes_[box].entries.data(), table, units, out);
          }
        });
    for (Index r = 0; r < batch.rows; ++r) {
      std::int64_t lost = errors.total(r);
      if (tables.size(r) == 1)
        for_each_member(subset_at(batch, r), [&](Index m) { lost = lone_errors_[m]; });
      losses[r] = masses_.share(lost);
    }
  }

 private:
  struct Box {
    std::vector<PairBallot> ballots;
    std::vector<std::uint32_t> entries;
  };

  // By thread, and then by box.
  std::vector<std::vector<std::vector<Dissent>>> list_dissents(VoteView votes, const Truth& truth) {
    const LeftOutVotes left_out(votes, truth);
    std::vector<LeftOutVotes::Scratch> scratch(max_threads());
    std::vector found(max_threads(), std::vector<std::vector<Dissent>>(boxes_.size()));
    std::atomic<Index> n_found = 0;
    parallel_for(votes.cols, [&](Index first, int thread) {
      std::vector<Dissent> dissents;
      left_out.list_dissents(first, first, scratch[thread], dissents);
      lone_errors_[first] = lone_error(dissents, truth);
      for (Index second = first + 1; second < votes.cols; ++second) {
        poll_interrupt();
        dissents.clear();
        left_out.list_dissents(first, second, scratch[thread], dissents);
        require_room(double(n_found += std::ssize(dissents)));
        for (const Dissent& dissent : dissents)
          found[thread][dissent.sample / std::uint32_t(grain_)].push_back(dissent);
      }
    });
    return found;
  }

  std::int64_t lone_error(std::span<const Dissent> dissents, const Truth& truth) const {
    std::int64_t mass = 0;
    for_each_equal_run<const Dissent>(
        dissents, &Dissent::sample, [&](std::span<const Dissent> wrong) {
          const bool truth_is_tied = wrong.size() < wrong[0].n_tied;
          if (!truth_is_tied || wrong[0].label < truth.y[wrong[0].sample])
            mass += masses_[wrong[0].sample];
        });
    return mass;
  }

  void fill_box(std::span<const Dissent> dissents, const Truth& truth, Box& box) const {
    std::vector<Dissent> by_tie, by_label;
    std::vector<Index> starts;
    for_each_equal_run<const Dissent>(
        dissents, &Dissent::sample, [&](std::span<const Dissent> wrong) {
          by_tie.resize(wrong.size());
          by_label.resize(wrong.size());
          sort_by_descending_key(wrong, &Dissent::n_tied, starts, by_tie.data());
          sort_by_descending_key<Dissent>(by_tie, &Dissent::label, starts, by_label.data());
          const Index begin = std::ssize(box.entries);
          Index all = 0, strongest = 0;
          for_each_equal_run<const Dissent>(
              by_label, &Dissent::label, [&](std::span<const Dissent> rival) {
                const Index units =
                    write_rival(rival, rival[0].label < truth.y[rival[0].sample], box.entries);
                all += units;
                strongest = std::max(strongest, units);
              });
          box.ballots.push_back(
              {begin, std::ssize(box.entries), all + strongest + 1, masses_[wrong[0].sample]});
        });
  }

  // Returns the units that the rival gets from the whole pool.
  Index write_rival(std::span<const Dissent> rival, bool wins_ties,
                    std::vector<std::uint32_t>& entries) const {
    Index total = 0, header = 0;
    for_each_equal_run<const Dissent>(rival, &Dissent::n_tied, [&](std::span<const Dissent> equal) {
      const Index share = units_ / equal[0].n_tied;
      total += share * std::ssize(equal);
      for (Index i = 0; i < std::ssize(equal); ++i) {
        if (i % kLongestPairRun == 0) {
          header = std::ssize(entries);
          entries.push_back(std::uint32_t(std::min(kLongestPairRun, std::ssize(equal) - i)));
          entries.push_back(std::uint32_t(share));
        }
        entries.push_back(equal[i].first | std::uint32_t{equal[i].second} << 16);
      }
    });
    entries[header] |= kEndsRival | (wins_ties ? kWinsTies : 0);
    return total;
  }

  SampleMasses masses_;
  Index units_;
  std::vector<std::int64_t> lone_errors_;
  Index grain_;
  std::vector<Box> boxes_;
};

}  // namespace

std::unique_ptr<Objective> make_pcm_error(VoteView votes, const Truth& truth) {
  require_narrow_pool(votes.cols, "pcm_error");
  return std::make_unique<PcmError>(votes, truth);
}

}  // namespace eoc
