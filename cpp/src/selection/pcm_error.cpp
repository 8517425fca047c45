// The error of the pairwise-confusion majority rule, each sample judged without its own counts.
// A pair's vote does not depend on the other members, so the wrong votes are listed once.
#include <atomic>
#include <numeric>

#include "eoc/checks.hpp"
#include "eoc/diversity/ensemble.hpp"
#include "eoc/grouped.hpp"
#include "eoc/parallel.hpp"
#include "kernels/wrong_pair_votes.hpp"
#include "selection/counting_sort.hpp"
#include "selection/factories.hpp"
#include "selection/lane_tables.hpp"
#include "selection/left_out_votes.hpp"

namespace eoc {
namespace {

Index pairs_among(Index size) { return size * (size - 1) / 2; }

// The units in one vote: a multiple of as many tie sizes as fit in 31 bits.
Index units_per_vote(Index n_members) {
  Index units = 1;
  for (Index tied = 2; std::lcm(units, tied) * (pairs_among(n_members) + 1) < Index{1} << 31;
       ++tied) {
    units = std::lcm(units, tied);
  }
  return units;
}

void require_table_memory(double n_wrong_votes) {
  require_memory(n_wrong_votes * 2 * sizeof(WrongPairVote), "The table of the pairs' wrong votes");
}

class PcmError final : public Objective {
 public:
  PcmError(VoteView votes, const Truth& truth)
      : Objective({.n_members = votes.cols}),
        fixed_weights_(truth),
        units_(units_per_vote(votes.cols)),
        lone_errors_(votes.cols),
        grain_(
            std::max(ceil_div(votes.rows, 512), ceil_div(1 << 18, pairs_among(votes.cols) + 16))),
        blocks_(ceil_div(votes.rows, grain_)) {
    require(votes.rows < Index{1} << 32, "pcm_error takes fewer than 2^32 samples.");
    const std::vector<double> accuracies = member_accuracies(votes, truth);
    const double errors = double(votes.cols) - std::reduce(accuracies.begin(), accuracies.end());
    require_table_memory(double(votes.rows) * double(votes.cols) * errors / 2);
    auto wrong_votes = list_wrong_votes(votes, truth);
    parallel_for(std::ssize(blocks_), [&](Index block, int) {
      std::vector<WrongPairVote> all;
      for (auto& by_block : wrong_votes) {
        const std::vector<WrongPairVote> part = std::move(by_block[block]);
        all.insert(all.end(), part.begin(), part.end());
      }
      sort_by_descending_key(all,
                             [&](const WrongPairVote& d) { return d.sample - block * grain_; });
      fill_block(all, truth, blocks_[block]);
    });
  }

  void score(SubsetBatch batch, std::span<double> losses) override {
    const LaneTables tables(batch, traits().n_members);
    const auto add_errors = kernels<WrongPairVoteKernels>().add_errors;
    const auto errors = tables.sum_errors(
        std::ssize(blocks_), [&](Index block, LaneTable table, Index smallest, std::int64_t* out) {
          std::int32_t units[kSubsetLanes] = {};
          for (Index lane = 0; lane < table.n_lanes; ++lane)
            units[lane] = std::int32_t(pairs_among(table.sizes[lane]) * units_);
          const Index min_units = pairs_among(smallest) * units_;
          for (const PairVoteRecord& record : blocks_[block].records) {
            if (record.safe_units > min_units)
              add_errors(record, blocks_[block].entries.data(), table, units, out);
          }
        });
    for (Index r = 0; r < batch.rows; ++r) {
      std::int64_t lost = errors.total(r);
      if (tables.size(r) == 1)
        for_each_member(subset_at(batch, r), [&](Index m) { lost = lone_errors_[m]; });
      losses[r] = fixed_weights_.fraction(lost);
    }
  }

 private:
  struct Block {
    std::vector<PairVoteRecord> records;
    std::vector<std::uint32_t> entries;
  };

  // By thread, and then by block.
  std::vector<std::vector<std::vector<WrongPairVote>>> list_wrong_votes(VoteView votes,
                                                                        const Truth& truth) {
    const LeftOutVotes left_out(votes, truth);
    std::vector<LeftOutVotes::Scratch> scratch(max_threads());
    std::vector found(max_threads(), std::vector<std::vector<WrongPairVote>>(blocks_.size()));
    std::atomic<Index> n_found = 0;
    parallel_for(votes.cols, [&](Index first, int thread) {
      std::vector<WrongPairVote> wrong_votes;
      left_out.list_wrong_votes(first, first, scratch[thread], wrong_votes);
      lone_errors_[first] = lone_error(wrong_votes, truth);
      for (Index second = first + 1; second < votes.cols; ++second) {
        poll_interrupt();
        wrong_votes.clear();
        left_out.list_wrong_votes(first, second, scratch[thread], wrong_votes);
        require_table_memory(double(n_found += std::ssize(wrong_votes)));
        for (const WrongPairVote& wrong_vote : wrong_votes)
          found[thread][wrong_vote.sample / std::uint32_t(grain_)].push_back(wrong_vote);
      }
    });
    return found;
  }

  std::int64_t lone_error(std::span<const WrongPairVote> wrong_votes, const Truth& truth) const {
    std::int64_t weight = 0;
    for_each_equal_run<const WrongPairVote>(
        wrong_votes, &WrongPairVote::sample, [&](std::span<const WrongPairVote> wrong) {
          const bool truth_is_tied = wrong.size() < wrong[0].n_tied;
          if (!truth_is_tied || wrong[0].label < truth.y[wrong[0].sample])
            weight += fixed_weights_[wrong[0].sample];
        });
    return weight;
  }

  void fill_block(std::span<const WrongPairVote> wrong_votes, const Truth& truth,
                  Block& block) const {
    std::vector<WrongPairVote> by_tie, by_label;
    std::vector<Index> starts;
    for_each_equal_run<const WrongPairVote>(
        wrong_votes, &WrongPairVote::sample, [&](std::span<const WrongPairVote> wrong) {
          by_tie.resize(wrong.size());
          by_label.resize(wrong.size());
          sort_by_descending_key(wrong, &WrongPairVote::n_tied, starts, by_tie.data());
          sort_by_descending_key<WrongPairVote>(by_tie, &WrongPairVote::label, starts,
                                                by_label.data());
          const Index begin = std::ssize(block.entries);
          Index all = 0, strongest = 0;
          for_each_equal_run<const WrongPairVote>(
              by_label, &WrongPairVote::label, [&](std::span<const WrongPairVote> rival) {
                const Index units =
                    write_rival(rival, rival[0].label < truth.y[rival[0].sample], block.entries);
                all += units;
                strongest = std::max(strongest, units);
              });
          block.records.push_back({begin, std::ssize(block.entries), all + strongest + 1,
                                   fixed_weights_[wrong[0].sample]});
        });
  }

  // Returns the units that the rival gets from the whole pool.
  Index write_rival(std::span<const WrongPairVote> rival, bool wins_ties,
                    std::vector<std::uint32_t>& entries) const {
    Index total = 0, header = 0;
    for_each_equal_run<const WrongPairVote>(
        rival, &WrongPairVote::n_tied, [&](std::span<const WrongPairVote> equal) {
          const Index units = units_ / equal[0].n_tied;
          total += units * std::ssize(equal);
          for (Index i = 0; i < std::ssize(equal); ++i) {
            if (i % kLongestPairRun == 0) {
              header = std::ssize(entries);
              entries.push_back(std::uint32_t(std::min(kLongestPairRun, std::ssize(equal) - i)));
              entries.push_back(std::uint32_t(units));
            }
            entries.push_back(equal[i].first | std::uint32_t{equal[i].second} << 16);
          }
        });
    entries[header] |= kEndsRival | (wins_ties ? kWinsTies : 0);
    return total;
  }

  FixedWeights fixed_weights_;
  Index units_;
  std::vector<std::int64_t> lone_errors_;
  Index grain_;
  std::vector<Block> blocks_;
};

}  // namespace

std::unique_ptr<Objective> make_pcm_error(VoteView votes, const Truth& truth) {
  require_narrow_pool(votes.cols, "pcm_error");
  return std::make_unique<PcmError>(votes, truth);
}

}  // namespace eoc
