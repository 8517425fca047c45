#include "selection/quadratic_form.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "eoc/parallel.hpp"
#include "kernels/pair_sums.hpp"

namespace eoc {
namespace {

// A power of two, in which the sum of this many terms is below 2^62.
double unit_for(double largest_term, Index n_terms) {
  return std::ldexp(1.0, std::ilogb(std::max(largest_term, 0x1p-100) * double(n_terms)) - 61);
}

double largest_of(std::span<const double> terms) {
  return std::max(std::ranges::max(terms), -std::ranges::min(terms));
}

// Nearly all subsets of a converged population differ from its centre in no more members.
constexpr Index kUsualChanges = 16;

}  // namespace

QuadraticForm::QuadraticForm(std::span<const double> member_terms, double pair_bound)
    : n_members_(std::ssize(member_terms)),
      member_unit_(unit_for(largest_of(member_terms), n_members_)),
      pair_unit_(unit_for(pair_bound, n_members_ * n_members_)),
      pair_scale_(1 / pair_unit_),
      members_(n_members_),
      pairs_(n_members_, round_up(n_members_, 64), "The table of all pairs of members"),
      reference_(subset_words(n_members_)),
      pull_(n_members_),
      signs_(n_members_, 1),
      changed_(n_members_),
      changed_signs_(n_members_) {
  const MatrixView<std::int64_t> pairs = pairs_.view();
  for (Index i = 0; i < n_members_; ++i) {
    members_[i] = static_cast<std::int64_t>(member_terms[i] / member_unit_);
    if (i % 256 == 255) poll_interrupt();
    pairs(i, i) = 0;
    std::fill(pairs.row(i) + n_members_, pairs.row(i + 1), 0);
  }
}

std::span<const QuadraticForm::Sums> QuadraticForm::sum(SubsetBatch batch) {
  sums_.resize(batch.rows);
  distant_.clear();
  move_reference(batch);
  with_word_count(batch.cols, [&](auto n_words) {
    for (Index r = 0; r < batch.rows; ++r) {
      const Index distance = list_changes(batch.row(r), n_words);
      // A direct sum takes many terms at a time, but every term of the table.
      if (distance > 40 + n_members_ / 6) {
        distant_.push_back(r);
      } else {
        sums_[r] = rounded(sum_changes(distance));
      }
    }
  });
  if (!distant_.empty()) sum_directly(batch, distant_);
  return sums_;
}

QuadraticForm::Sums QuadraticForm::rounded(const Exact& exact) const {
  return {double(exact.size), double(exact.members) * member_unit_,
          double(exact.pairs) * pair_unit_};
}

// A member changes sides when several subsets in a row agree that it should.
void QuadraticForm::move_reference(SubsetBatch batch) {
  for (Index w = 0; w < batch.cols; ++w) {
    std::uint64_t moving = batch.rows > 0 ? ~std::uint64_t{0} : 0;
    for (Index r = 0; r < std::min<Index>(batch.rows, 4); ++r)
      moving &= batch(r, w) ^ reference_[w];
    for_each_member({&moving, 1}, [&](Index bit) {
      const Index member = w * 64 + bit;
      const std::int64_t sign = std::exchange(signs_[member], -signs_[member]);
      reference_sums_.size += sign;
      reference_sums_.members += members_[member] * sign;
      reference_sums_.pairs += pull_[member] * sign;
      const std::int64_t* terms = row(member);
      if (sign > 0) {
        std::transform(pull_.begin(), pull_.end(), terms, pull_.begin(), std::plus{});
      } else {
        std::transform(pull_.begin(), pull_.end(), terms, pull_.begin(), std::minus{});
      }
      flip(reference_, member);
    });
  }
}

inline Index QuadraticForm::list_changes(const std::uint64_t* subset, Index n_words) {
  Index* next = changed_.data();
  for (Index w = 0; w < n_words; ++w) {
    const std::uint64_t differing = subset[w] ^ reference_[w];
    for_each_member({&differing, 1}, [&](Index bit) { *next++ = w * 64 + bit; });
  }
  return next - changed_.data();
}

inline QuadraticForm::Exact QuadraticForm::sum_changes(Index n_changes) {
  Exact sums = reference_sums_;
  const Index* __restrict changed = changed_.data();
  std::int64_t* __restrict signs = changed_signs_.data();
  const auto add = [&](Index i) __attribute__((always_inline)) {
    const Index member = changed[i];
    const std::int64_t* terms = row(member);
    std::int64_t pull = pull_[member];
    for (Index k = 0; k < i; ++k) pull += terms[changed[k]] * signs[k];
    signs[i] = signs_[member];
    sums.members += members_[member] * signs[i];
    sums.pairs += pull * signs[i];
    sums.size += signs[i];
  };
  // Unrolling leaves one unpredictable branch for each subset, in place of one for each change.
#pragma GCC unroll 16
  for (Index i = 0; i < kUsualChanges; ++i) {
    if (i == n_changes) return sums;
    add(i);
  }
  for (Index i = kUsualChanges; i < n_changes; ++i) add(i);
  return sums;
}

void QuadraticForm::sum_directly(SubsetBatch batch, std::span<const Index> rows) {
  const Index n_subsets = std::ssize(rows), n_blocks = ceil_div(n_members_, kPairSumRows);
  std::vector<std::uint64_t> subsets(n_subsets * batch.cols);
  for (Index i = 0; i < n_subsets; ++i) {
    std::copy_n(batch.row(rows[i]), batch.cols, &subsets[i * batch.cols]);
  }
  const auto& kernel = kernels<PairSumKernels>();
  std::vector<std::int64_t> pairs(n_blocks * n_subsets);
  const Index grain = (1 << 18) / (n_members_ * (n_subsets + 16));
  parallel_ranges(n_blocks, grain, [&](Index begin, Index end, int) {
    for (Index block = begin; block < end; ++block) {
      // The longest rows come first, which evens out the threads' work.
      const Index first = (n_blocks - 1 - block) * kPairSumRows;
      kernel.add_pairs({row(first), std::min(kPairSumRows, n_members_ - first), pairs_.view().cols},
                       first, {subsets.data(), n_subsets, batch.cols}, &pairs[block * n_subsets]);
    }
  });
  for (Index i = 0; i < n_subsets; ++i) {
    Exact sum;
    for_each_member({batch.row(rows[i]), std::size_t(batch.cols)}, [&](Index member) {
      ++sum.size;
      sum.members += members_[member];
    });
    for (Index block = 0; block < n_blocks; ++block) sum.pairs += pairs[block * n_subsets + i];
    sums_[rows[i]] = rounded(sum);
  }
}

}  // namespace eoc
