#include "eoc/diversity/failures.hpp"

#include "eoc/checks.hpp"
#include "eoc/diversity/compound.hpp"
#include "eoc/parallel.hpp"
#include "kernels/failures.hpp"

namespace eoc {
namespace {

constexpr Index kBlockMembers = 64;
// Two blocks of members then stay in the second-level cache.
constexpr Index kBlockWords = 256;

SampleMasses checked_masses(VoteView votes, const Truth& truth) {
  truth.check(votes.rows, votes.cols);
  return SampleMasses(truth);
}

// Calls task(rows, cols) for the blocks on and below the diagonal, and then mirrors each.
template <class Task>
void fill_symmetric(MatrixView<double> matrix, Task task) {
  const Index n_blocks = ceil_div(matrix.rows, kBlockMembers);
  const auto range = [&](Index block) {
    return IndexRange{block * kBlockMembers, std::min(matrix.rows, (block + 1) * kBlockMembers)};
  };
  parallel_for(n_blocks * n_blocks, [&](Index block, int) {
    const IndexRange rows = range(block / n_blocks), cols = range(block % n_blocks);
    if (cols.begin > rows.begin) return;
    task(rows, cols);
    for (Index j = cols.begin; j < cols.end; ++j) {
      for (Index i = std::max(rows.begin, j + 1); i < rows.end; ++i) matrix(j, i) = matrix(i, j);
    }
  });
}

template <class Convert>
void convert_pairs(const Failures& failures, MatrixView<double> pairs, Convert convert) {
  const auto total = static_cast<double>(failures.masses().total());
  const std::vector<double> errors(failures.errors().begin(), failures.errors().end());
  fill_symmetric(pairs, [&](IndexRange rows, IndexRange cols) {
    for (Index i = rows.begin; i < rows.end; ++i) {
      for (Index j = cols.begin; j < std::min(cols.end, i + 1); ++j) {
        const double d = pairs(i, j), b = errors[j] - d, c = errors[i] - d;
        pairs(i, j) = convert(PairTable{total - b - c - d, b, c, d});
      }
    }
  });
}

}  // namespace

PairMatrix::PairMatrix(Index n_members) : size(n_members) {
  // Callers hold at most two.
  require_memory(16.0 * double(size) * double(size), "The table of all pairs of members");
  values.resize(size * size);
}

Failures::Failures(VoteView votes, const Truth& truth)
    : masses_(checked_masses(votes, truth)),
      n_words_(ceil_div(votes.rows, 512) * 8),
      // An odd number of cache lines keeps the rows from competing for the same cache sets.
      stride_(n_words_ | 8),
      bits_(votes.cols * stride_),
      errors_(votes.cols) {
  const auto& kernel = kernels<FailureKernels>();
  parallel_ranges(
      votes.rows, round_up(ceil_div(1 << 18, votes.cols), 512), [&](Index begin, Index end, int) {
        kernel.pack(votes, truth.y.data(), {begin, end}, {bits_.data(), votes.cols, stride_});
      });
  parallel_ranges(votes.cols, (1 << 16) / n_words_, [&](Index begin, Index end, int) {
    for (Index member = begin; member < end; ++member) {
      errors_[member] = kernel.mass(bits().row(member), n_words_, masses_.data());
    }
  });
}

PairMatrix Failures::double_faults() const {
  PairMatrix result(n_members());
  const MatrixView<double> out = result.view();
  const auto& kernel = kernels<FailureKernels>();
  const Index step = masses_.data() ? kBlockWords / 8 : kBlockWords;
  fill_symmetric(out, [&](IndexRange rows, IndexRange cols) {
    for (Index word = 0; word < n_words_; word += step) {
      if (word > 0) poll_interrupt();
      kernel.add_double_faults({bits(), masses_.data(), {word, std::min(n_words_, word + step)}},
                               rows, cols, out);
    }
  });
  return result;
}

void Failures::measure_pairs(Measure measure, MatrixView<double> pairs) const {
  convert_pairs(*this, pairs, [=](const PairTable& table) { return measure_of(measure, table); });
}

void Failures::log_similarities(Measure measure, MatrixView<double> pairs) const {
  convert_pairs(*this, pairs, [&](const PairTable& table) {
    return log_factor(similarity(measure, measure_of(measure, table)), masses_.n_samples());
  });
}

}  // namespace eoc
