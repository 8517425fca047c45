#include "selection/quadratic_form.hpp"

#include <algorithm>
#include <cmath>

#include "eoc/parallel.hpp"
#include "kernels/failures.hpp"

namespace eoc {
namespace {

// A power of two, in which any sum of these terms is below 2^62.
double unit_for(std::span<const double> terms) {
  double largest = 0x1p-100;
  for (const double term : terms) largest = std::max(largest, std::abs(term));
  return std::ldexp(1.0, std::ilogb(largest * static_cast<double>(terms.size())) - 61);
}

// `value`, negated if `sign` is -1 and not if it is 0.
std::int64_t with_sign(std::int64_t value, std::int64_t sign) { return (value ^ sign) - sign; }

}  // namespace

QuadraticForm::QuadraticForm(std::span<const double> member_terms,
                             MatrixView<const double> pair_terms)
    : stride_(round_up(pair_terms.rows, 64)),
      member_unit_(unit_for(member_terms)),
      pair_unit_(unit_for(std::span(pair_terms.data, pair_terms.size()))),
      pairs_(pair_terms.rows * stride_),
      reference_(subset_words(pair_terms.rows)),
      pull_(pair_terms.rows),
      changed_(pair_terms.rows),
      leaves_(pair_terms.rows) {
  for (const double term : member_terms) members_.push_back(std::int64_t(term / member_unit_));
  const double scale = 1 / pair_unit_;
  parallel_ranges(pair_terms.rows, (1 << 16) / stride_, [&](Index begin, Index end, int) {
    for (Index i = begin; i < end; ++i) {
      for (Index j = 0; j < pair_terms.cols; ++j) {
        pairs_[i * stride_ + j] = std::int64_t(pair_terms(i, j) * scale);
      }
      pairs_[i * stride_ + i] = 0;
    }
  });
}

std::span<const QuadraticForm::Sums> QuadraticForm::sum(SubsetBatch batch) {
  sums_.resize(batch.rows);
  distant_.clear();
  move_reference(batch);
  for (Index r = 0; r < batch.rows; ++r) {
    Index distance = 0;
    for (Index w = 0; w < batch.cols; ++w) distance += count_bits(batch(r, w) ^ reference_[w]);
    // A direct sum takes eight terms at a time, but whole rows of them.
    if (distance * distance > (reference_sums_.size + distance / 2) * (batch.cols + 2) * 4) {
      distant_.push_back(r);
    } else {
      sums_[r] = rounded(sum_by_difference(subset_at(batch, r)));
    }
  }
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
      const std::int64_t leaves = -std::int64_t{contains(reference_, member)};
      reference_sums_.size += with_sign(1, leaves);
      reference_sums_.members += with_sign(members_[member], leaves);
      reference_sums_.pairs += with_sign(pull_[member], leaves);
      const std::int64_t* terms = row(member);
      for (Index j = 0, n = std::ssize(pull_); j < n; ++j) pull_[j] += with_sign(terms[j], leaves);
      flip(reference_, member);
    });
  }
}

QuadraticForm::Exact QuadraticForm::sum_by_difference(Subset subset) {
  Exact sums = reference_sums_;
  Index n_changed = 0;
  for (Index w = 0; w < std::ssize(subset); ++w) {
    for (std::uint64_t rest = subset[w] ^ reference_[w]; rest != 0; rest &= rest - 1) {
      const int bit = std::countr_zero(rest);
      const Index member = w * 64 + bit;
      const std::int64_t leaves = -std::int64_t(reference_[w] >> bit & 1);
      const std::int64_t* terms = row(member);
      std::int64_t pull = pull_[member];
      for (Index i = 0; i < n_changed; ++i) pull += with_sign(terms[changed_[i]], leaves_[i]);
      sums.size += with_sign(1, leaves);
      sums.members += with_sign(members_[member], leaves);
      sums.pairs += with_sign(pull, leaves);
      changed_[n_changed] = member;
      leaves_[n_changed++] = leaves;
    }
  }
  return sums;
}

void QuadraticForm::sum_directly(SubsetBatch batch, std::span<const Index> rows) {
  const auto& kernel = kernels<FailureKernels>();
  const Index n_members = std::ssize(members_);
  const Index grain = std::max<Index>(16, (1 << 21) / (n_members * stride_));
  parallel_ranges(std::ssize(rows), grain, [&](Index begin, Index end, int) {
    std::vector<Exact> sums(end - begin);
    // Members are the outer loop so that a row of terms is fetched once for all the subsets.
    for (Index w = 0; w < batch.cols; ++w) {
      for (Index first = 0; first < 64; first += 8) {
        for (Index i = begin; i < end; ++i) {
          const std::uint64_t* subset = batch.row(rows[i]);
          const std::uint64_t some = subset[w] & std::uint64_t{0xff} << first;
          for_each_member({&some, 1}, [&](Index bit) {
            const std::int64_t* terms = row(w * 64 + bit);
            const std::uint64_t before = subset[w] & ((std::uint64_t{1} << bit) - 1);
            Exact& sum = sums[i - begin];
            ++sum.size;
            sum.members += members_[w * 64 + bit];
            sum.pairs += kernel.mass(subset, w, terms) + kernel.mass(&before, 1, terms + w * 64);
          });
        }
      }
    }
    for (Index i = begin; i < end; ++i) sums_[rows[i]] = rounded(sums[i - begin]);
  });
}

}  // namespace eoc
