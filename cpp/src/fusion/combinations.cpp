#include "eoc/fusion/combinations.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"
#include "kernels/encoding.hpp"
#include "kernels/votes.hpp"

namespace eoc::fusion {
namespace {

constexpr Index kBlockRows = 2048;

Index count_combinations(VoteView votes, Index classes) {
  const double count = std::pow(static_cast<double>(classes), static_cast<double>(votes.cols));
  require(count <= kMaxCombinations, "The votes have more than ", kMaxCombinations,
          " combinations.");
  return std::lround(count);
}

// Calls visit(first row, numbers) on consecutive blocks.
template <class Visit>
void for_each_block(VoteView votes, Index begin, Index end, Index classes, Visit visit) {
  std::array<ClassCode, kBlockRows> numbers;
  for (Index first = begin; first < end; first += kBlockRows) {
    const VoteView block{votes.row(first), std::min(kBlockRows, end - first), votes.cols};
    require_codes(block, classes);
    kernels<VoteKernels>().number_rows(block, classes, numbers.data());
    visit(first, std::span(numbers).first(block.rows));
  }
}

}  // namespace

std::vector<double> tabulate_combinations(TrainingVotes training) {
  const VoteView votes = training.votes;
  const Index classes = training.classes;
  require_target(training.target, training.weights, votes.rows, classes);
  const Index size = count_combinations(votes, classes) * classes;
  require_memory(8.0 * size, "The combinations of votes");
  // Rows are split into shares that are summed apart, so that threads change no result.
  const Index grain = std::max(Index{1} << 16, 16 * size);
  std::vector<std::vector<double>> shares(ceil_div(votes.rows, grain));
  parallel_ranges(votes.rows, grain, [&](Index begin, Index end, int) {
    std::vector<double> sums(size);
    for_each_block(votes, begin, end, classes, [&](Index row, auto numbers) {
      for (const Index number : numbers) {
        sums[number * classes + training.target[row]] += training.weight(row);
        ++row;
      }
    });
    shares[begin / grain] = std::move(sums);
  });
  for (const auto& share : std::span(shares).subspan(1)) {
    std::ranges::transform(shares[0], share, shares[0].begin(), std::plus{});
  }
  return shares[0];
}

void look_up_combinations(VoteView votes, Index n_classes, MatrixView<const std::byte> answers,
                          std::byte* out) {
  require(answers.rows == count_combinations(votes, n_classes),
          "Expected one answer for each combination.");
  parallel_ranges(votes.rows, 8 * kBlockRows, [&](Index begin, Index end, int) {
    for_each_block(votes, begin, end, n_classes, [&](Index first, auto numbers) {
      kernels<EncodingKernels>().decode(numbers.data(), std::ssize(numbers), answers,
                                        out + first * answers.cols);
    });
  });
}

}  // namespace eoc::fusion
