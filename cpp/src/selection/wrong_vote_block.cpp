#include "selection/wrong_vote_block.hpp"

#include <algorithm>
#include <functional>

#include "selection/counting_sort.hpp"

namespace eoc {
namespace {

class RecordWriter {
 public:
  RecordWriter(Index n_members, Index n_classes)
      : counts_(n_classes), wrong_(n_members), found_(n_members), rivals_(n_members) {}

  // Notes the wrong members and returns their number.
  Index read(const ClassCode* votes, ClassCode truth) {
    Index n_wrong = 0;
    for (Index member = 0, n = std::ssize(wrong_); member < n; ++member) {
      wrong_[n_wrong] = static_cast<std::uint16_t>(member);
      n_wrong += votes[member] != truth;
    }
    return n_wrong_ = n_wrong;
  }

  // Appends the record of the sample last read, and returns its safe size.
  Index write(const ClassCode* votes, ClassCode truth, std::vector<std::uint16_t>& entries) {
    const Index n_members = std::ssize(wrong_), n_rivals = rank_rivals(votes, truth);
    const bool lists_right = n_members - n_wrong_ < n_wrong_;
    const Index length = 2 + 2 * n_rivals + (lists_right ? n_members : n_wrong_);
    // One spare entry lets the right members be listed without a branch.
    entries.resize(entries.size() + length + 1);
    std::uint16_t* record = &entries.back() - length;
    record[0] = static_cast<std::uint16_t>(n_wrong_);
    record[1] = static_cast<std::uint16_t>(n_rivals);
    std::uint16_t* voters = record + 2 + 2 * n_rivals;
    for (Index r = 0, start = 0; r < n_rivals; ++r) {
      const std::uint16_t n_voters = counts_[rivals_[r]];
      record[2 + 2 * r] = n_voters;
      record[3 + 2 * r] = static_cast<std::uint16_t>(n_voters + (rivals_[r] < truth));
      counts_[rivals_[r]] = static_cast<std::uint16_t>(start);
      start += n_voters;
    }
    for (Index i = 0; i < n_wrong_; ++i) voters[counts_[votes[wrong_[i]]]++] = wrong_[i];
    for (Index r = 0; r < n_rivals; ++r) counts_[rivals_[r]] = 0;
    for (Index member = 0, next = n_wrong_; lists_right && member < n_members; ++member) {
      voters[next] = static_cast<std::uint16_t>(member);
      next += votes[member] == truth;
    }
    entries.pop_back();
    return n_wrong_ + record[3];
  }

 private:
  Index rank_rivals(const ClassCode* votes, ClassCode truth) {
    Index n_rivals = 0;
    for (Index i = 0; i < n_wrong_; ++i) {
      const ClassCode vote = votes[wrong_[i]];
      found_[n_rivals] = vote;
      n_rivals += counts_[vote]++ == 0;
    }
    rivals_[0] = found_[0];
    if (n_rivals > 1) {
      const auto strength = [&](ClassCode c) { return counts_[c] + (c < truth); };
      sort_by_descending_key<ClassCode>(std::span(found_).first(n_rivals), strength, starts_,
                                        rivals_.data());
    }
    return n_rivals;
  }

  std::vector<std::uint16_t> counts_, wrong_;
  std::vector<ClassCode> found_, rivals_;
  std::vector<Index> starts_;
  Index n_wrong_ = 0;
};

struct Written {
  Index sample, begin, end, safe_size;
};

}  // namespace

WrongVoteBlock::WrongVoteBlock(VoteView votes, const Truth& truth,
                               const FixedWeights& fixed_weights, Index begin, Index end)
    : n_members_(votes.cols) {
  RecordWriter writer(votes.cols, truth.n_classes);
  std::vector<std::uint16_t> unsorted;
  std::vector<Written> written;
  for (Index sample = begin; sample < end; ++sample) {
    const Index n_wrong = writer.read(votes.row(sample), truth.y[sample]);
    if (n_wrong == votes.cols) always_wrong_weight_ += fixed_weights[sample];
    if (n_wrong == 0 || n_wrong == votes.cols) continue;
    const Index start = std::ssize(unsorted);
    const Index safe_size = writer.write(votes.row(sample), truth.y[sample], unsorted);
    written.push_back({sample, start, std::ssize(unsorted), safe_size});
  }
  sort_by_descending_key(written, &Written::safe_size);
  entries_.reserve(unsorted.size());
  for (const Written& record : written) {
    entries_.insert(entries_.end(), unsorted.begin() + record.begin, unsorted.begin() + record.end);
    safe_sizes_.push_back(static_cast<std::int32_t>(record.safe_size));
    if (fixed_weights.data()) fixed_weights_.push_back(fixed_weights[record.sample]);
  }
}

WrongVotes WrongVoteBlock::losable_by(Index size) const {
  const auto safe = std::ranges::lower_bound(safe_sizes_, size, std::greater{});
  return {entries_.data(), fixed_weights_.empty() ? nullptr : fixed_weights_.data(),
          safe - safe_sizes_.begin(), n_members_};
}

}  // namespace eoc
