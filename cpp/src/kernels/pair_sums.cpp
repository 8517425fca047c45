#include "kernels/pair_sums.hpp"

#include "kernels/simd.hpp"

namespace eoc {
namespace {

using Terms = Vec<std::int64_t>;
constexpr int kWidth = kLanes<std::int64_t>;
constexpr int kColumns = 16;
constexpr int kVectors = kColumns / kWidth;
constexpr int kFours = kPairSumRows / 4;

// For each four rows, the sums of all 16 choices among them, so that a subset takes four rows in
// one step.
using Choices = Terms[kFours][16][kVectors];

EOC_INLINE Terms lane_numbers() {
  Terms numbers{};
  for (int lane = 0; lane < kWidth; ++lane) numbers[lane] = lane;
  return numbers;
}

void tabulate(MatrixView<const std::int64_t> rows, Index first, Index column, Choices& choices) {
  for (int four = 0; four < kFours; ++four) {
    for (int v = 0; v < kVectors; ++v) {
      const Index at = column + v * kWidth;
      choices[four][0][v] = Terms{};
#pragma GCC unroll 4
      for (int bit = 0; bit < 4; ++bit) {
        const Index row = four * 4 + bit;
        Terms terms = row < rows.rows ? load(rows.row(row) + at) : Terms{};
        terms &= lane_numbers() < splat<std::int64_t>(first + row - at);
#pragma GCC unroll 8
        for (int c = 0; c < 1 << bit; ++c)
          choices[four][(1 << bit) + c][v] = choices[four][c][v] + terms;
      }
    }
  }
}

void add_pairs(MatrixView<const std::int64_t> rows, Index first,
               MatrixView<const std::uint64_t> subsets, std::int64_t* sums) {
  Terms lane_bit{};
  for (int lane = 0; lane < kWidth; ++lane) lane_bit[lane] = 1 << lane;
  Choices choices;
  for (Index column = 0; column < first + rows.rows; column += kColumns) {
    tabulate(rows, first, column, choices);
    for (Index s = 0; s < subsets.rows; ++s) {
      const std::uint64_t of_rows = subsets(s, first / 64) >> first % 64;
      const Terms of_columns = splat(std::int64_t(subsets(s, column / 64) >> column % 64));
      Terms totals[kVectors] = {}, total{};
#pragma GCC unroll 8
      for (int four = 0; four < kFours; ++four) {
        for (int v = 0; v < kVectors; ++v) totals[v] += choices[four][of_rows >> 4 * four & 15][v];
      }
      for (int v = 0; v < kVectors; ++v) {
        total += totals[v] & ((of_columns & lane_bit << v * kWidth) != 0);
      }
      sums[s] += sum_lanes(total);
    }
  }
}

}  // namespace

template <>
const PairSumKernels& compiled_kernels<PairSumKernels, kTarget>() {
  static constexpr PairSumKernels table{add_pairs};
  return table;
}

}  // namespace eoc
