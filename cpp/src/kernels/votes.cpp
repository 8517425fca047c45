#include "kernels/votes.hpp"

#include "kernels/simd.hpp"

namespace eoc {
namespace {

using Eight = Vec<ClassCode, 8>;

EOC_INLINE void transpose_tile(const ClassCode* from, Index from_stride, ClassCode* to,
                               Index to_stride) {
  Eight rows[8], mixed[8];
  for (int i = 0; i < 8; ++i) __builtin_memcpy(&rows[i], from + i * from_stride, sizeof(Eight));
#pragma GCC unroll 3
  for (int round = 0; round < 3; ++round) {
    for (int i = 0; i < 4; ++i) {
      mixed[2 * i] = __builtin_shufflevector(rows[i], rows[i + 4], 0, 8, 1, 9, 2, 10, 3, 11);
      mixed[2 * i + 1] = __builtin_shufflevector(rows[i], rows[i + 4], 4, 12, 5, 13, 6, 14, 7, 15);
    }
    for (int i = 0; i < 8; ++i) rows[i] = mixed[i];
  }
  for (int i = 0; i < 8; ++i) store(to + i * to_stride, rows[i]);
}

void transpose(VoteView votes, ClassCode* columns, Index stride) {
  constexpr Index kStrip = 256;
  const Index tiled = votes.cols < 8 ? 0 : votes.rows / 8 * 8;
  for (Index strip = 0; strip < tiled; strip += kStrip) {
    for (Index c = 0; c < votes.cols; c += 8) {
      const Index at = min(c, votes.cols - 8);
      for (Index r = strip; r < min(strip + kStrip, tiled); r += 8) {
        transpose_tile(&votes(r, at), votes.cols, columns + at * stride + r, stride);
      }
    }
  }
  for (Index c = 0; c < votes.cols; ++c) {
    for (Index r = tiled; r < votes.rows; ++r) columns[c * stride + r] = votes(r, c);
  }
}

// A guess from a few votes: the majority of three majorities of three.
EOC_INLINE ClassCode likely_leader(const ClassCode* row, Index members) {
  const auto of_three = [](const ClassCode* v) { return v[v[1] == v[2]]; };
  if (members < 3) return row[0];
  if (members < 9) {
    const ClassCode leaders[] = {of_three(row), row[members - 2], row[members - 1]};
    return of_three(leaders);
  }
  const ClassCode leaders[] = {of_three(row), of_three(row + 3), of_three(row + 6)};
  return of_three(leaders);
}

Index label_agreed(VoteView votes, const Index* needed, ClassCode* labels, Index* open) {
  constexpr int lanes = kLanes<ClassCode>;
  const Index whole = votes.cols / lanes * lanes;
  const std::uint64_t in_tail = (std::uint64_t{1} << (votes.cols - whole)) - 1;
  Index n_open = 0;
  for (Index r = 0; r < votes.rows; ++r) {
    const ClassCode* row = votes.row(r);
    const ClassCode leader = likely_leader(row, votes.cols);
    const auto matches = [&](Index at) { return lane_bits(load(row + at) == leader); };
    Index agreeing = 0;
    for (Index c = 0; c < whole; c += lanes) agreeing += __builtin_popcountll(matches(c));
    if (r * votes.cols + whole + lanes <= votes.size()) {
      agreeing += __builtin_popcountll(matches(whole) & in_tail);
    } else {
      for (Index c = whole; c < votes.cols; ++c) agreeing += row[c] == leader;
    }
    labels[r] = leader;
    open[n_open] = r;
    n_open += agreeing < needed[leader];
  }
  return n_open;
}

// Holds the sums of `abreast` rows and `vectors` x `lanes` classes in registers.
template <int order, int lanes, int vectors, int abreast>
EOC_INLINE void add_tile(DenseRun table, const ClassCode* const* rows, double* scores,
                         Index stride) {
  using Values = Vec<double, lanes>;
  Values sums[abreast][vectors];
  for (int r = 0; r < abreast; ++r) {
    for (int v = 0; v < vectors; ++v) {
      __builtin_memcpy(&sums[r][v], scores + r * stride + v * lanes, sizeof(Values));
    }
  }
  const Index classes = table.classes;
  Index group_size = classes;
  for (int k = 0; k < order; ++k) group_size *= classes;
  for (Index g = 0; g < table.groups.rows; ++g, table.values += group_size) {
#pragma GCC unroll 4
    for (int r = 0; r < abreast; ++r) {
      Index offset = 0;
      for (int k = 0; k < order; ++k) offset = (offset + rows[r][table.groups(g, k)]) * classes;
#pragma GCC unroll 8
      for (int v = 0; v < vectors; ++v) {
        Values values;
        __builtin_memcpy(&values, table.values + offset + v * lanes, sizeof values);
        sums[r][v] += values;
      }
    }
  }
  for (int r = 0; r < abreast; ++r) {
    for (int v = 0; v < vectors; ++v) store(scores + r * stride + v * lanes, sums[r][v]);
  }
}

template <int order, int lanes, int vectors>
void add_strip(DenseRun table, const ClassCode* const* rows, MatrixView<double> scores,
               Index first) {
  constexpr int abreast = 4 * vectors < kVectorRegisters ? 4 : 2;
  table.values += first;
  Index r = 0;
  for (; r + abreast <= scores.rows; r += abreast) {
    add_tile<order, lanes, vectors, abreast>(table, rows + r, &scores(r, first), scores.cols);
  }
  for (; r < scores.rows; ++r) {
    add_tile<order, lanes, vectors, 1>(table, rows + r, &scores(r, first), scores.cols);
  }
}

template <int order>
void add_cells_of_order(DenseRun table, const ClassCode* const* rows, MatrixView<double> scores) {
  constexpr int lanes = kLanes<double>;
  if (table.classes <= 2) return add_strip<order, 2, 1>(table, rows, scores, 0);
  if constexpr (lanes > 4) {
    if (table.classes <= 4) return add_strip<order, 4, 1>(table, rows, scores, 0);
  }
  for (Index first = 0; first < table.classes; first += 4 * lanes) {
    const Index vectors = ceil_div(table.classes - first, lanes);
    if (vectors == 1) add_strip<order, lanes, 1>(table, rows, scores, first);
    if (vectors == 2) add_strip<order, lanes, 2>(table, rows, scores, first);
    if (vectors == 3) add_strip<order, lanes, 3>(table, rows, scores, first);
    if (vectors >= 4) add_strip<order, lanes, 4>(table, rows, scores, first);
  }
}

void add_cells(DenseRun table, const ClassCode* const* rows, MatrixView<double> scores) {
  if (table.order == 1) add_cells_of_order<1>(table, rows, scores);
  if (table.order == 2) add_cells_of_order<2>(table, rows, scores);
  if (table.order == 3) add_cells_of_order<3>(table, rows, scores);
}

}  // namespace

template <>
const VoteKernels& compiled_kernels<VoteKernels, kTarget>() {
  static constexpr VoteKernels table{transpose, label_agreed, add_cells};
  return table;
}

}  // namespace eoc
