#include "kernels/votes.hpp"

#include "kernels/simd.hpp"
#include "kernels/simd_strips.hpp"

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

// The members that give this vote on row r.
EOC_INLINE Index count_matches(VoteView votes, Index r, ClassCode vote) {
  constexpr int lanes = kLanes<ClassCode>;
  const ClassCode* row = votes.row(r);
  const Index whole = votes.cols / lanes * lanes;
  // Two bits for each match: gathering the bits of bytes takes fewer steps.
  const auto matches = [&](Index at) {
    return lane_bits(Vec<std::int8_t>(load(row + at) == vote));
  };
  std::uint64_t bits = 0;
  constexpr Index kRun = 16 * lanes;
  Index at = 0;
  for (; at + kRun <= whole; at += kRun) {
    Vec<std::int16_t> counts{};
#pragma GCC unroll 16
    for (Index c = 0; c < kRun; c += lanes) counts -= load(row + at + c) == vote;
    bits += 2 * sum_lanes(counts);
  }
  for (; at < whole; at += lanes) bits += __builtin_popcountll(matches(at));
  if (r * votes.cols + whole + lanes <= votes.size()) {
    const std::uint64_t in_tail = (std::uint64_t{1} << 2 * (votes.cols - whole)) - 1;
    return (bits + __builtin_popcountll(matches(whole) & in_tail)) / 2;
  }
  Index count = bits / 2;
  for (Index c = whole; c < votes.cols; ++c) count += row[c] == vote;
  return count;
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
  Index n_open = 0;
  for (Index r = 0; r < votes.rows; ++r) {
    const ClassCode leader = labels[r] = likely_leader(votes.row(r), votes.cols);
    open[n_open] = r;
    n_open += count_matches(votes, r, leader) < needed[leader];
  }
  return n_open;
}

template <int order>
EOC_INLINE Index tuple_size(const DenseRun& table) {
  Index size = table.width;
  for (int k = 0; k < order; ++k) size *= table.classes;
  return size;
}

template <int order>
EOC_INLINE Index cell_offset(const DenseRun& table, Index tuple, const ClassCode* votes) {
  Index cell = 0;
  for (int k = 0; k < order; ++k) cell = cell * table.classes + votes[table.tuples(tuple, k)];
  return cell * table.width;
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
  const Index step = tuple_size<order>(table);
  for (Index g = 0; g < table.tuples.rows; ++g, table.values += step) {
#pragma GCC unroll 4
    for (int r = 0; r < abreast; ++r) {
      const Index offset = cell_offset<order>(table, g, rows[r]);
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
void add_strips(DenseRun table, const ClassCode* const* rows, MatrixView<double> scores) {
  for_each_strip(table.classes, [&]<int lanes, int vectors>(Index first) {
    add_strip<order, lanes, vectors>(table, rows, scores, first);
  });
}

// Rows seldom meet in a cell of a large tuple, so each few rows fetch the cells of the next.
template <int order>
void add_cells_of_order(DenseRun table, const ClassCode* const* rows, MatrixView<double> scores) {
  constexpr Index kRows = 8, kPerLine = 8;
  const Index step = tuple_size<order>(table);
  if (order == 1 || step < 1 << 14 || table.classes > 64)
    return add_strips<order>(table, rows, scores);
  for (Index first = 0; first < scores.rows; first += kRows) {
    for (Index r = first + kRows; r < min(first + 2 * kRows, scores.rows); ++r) {
      for (Index g = 0; g < table.tuples.rows; ++g) {
        const double* cell = table.values + g * step + cell_offset<order>(table, g, rows[r]);
        for (Index c = 0; c < table.classes + kPerLine - 1; c += kPerLine)
          __builtin_prefetch(cell + min(c, table.classes - 1));
      }
    }
    add_strips<order>(table, rows + first,
                      {scores.row(first), min(kRows, scores.rows - first), scores.cols});
  }
}

void add_cells(DenseRun table, const ClassCode* const* rows, MatrixView<double> scores) {
  if (table.order == 1) add_cells_of_order<1>(table, rows, scores);
  if (table.order == 2) add_cells_of_order<2>(table, rows, scores);
  if (table.order == 3) add_cells_of_order<3>(table, rows, scores);
}

// Copies `lanes` values at a time; the last copy overlaps the one before.
template <int order, int lanes>
void copy_cells_of_order(DenseRun table, VoteView votes, double* out, Index stride) {
  if constexpr (lanes > 1) {
    if (table.classes < lanes)
      return copy_cells_of_order<order, lanes / 2>(table, votes, out, stride);
  }
  const Index last = table.classes - lanes;
  const Index step = tuple_size<order>(table);
  for (Index r = 0; r < votes.rows; ++r) {
    double* to = out + r * stride;
    for (Index g = 0; g < table.tuples.rows; ++g, to += table.classes) {
      const double* from = table.values + g * step + cell_offset<order>(table, g, votes.row(r));
      for (Index c = 0; c < last; c += lanes) __builtin_memcpy(to + c, from + c, 8 * lanes);
      __builtin_memcpy(to + last, from + last, 8 * lanes);
    }
  }
}

void copy_cells(DenseRun table, VoteView votes, double* out, Index stride) {
  if (table.order == 1) copy_cells_of_order<1, kLanes<double>>(table, votes, out, stride);
  if (table.order == 2) copy_cells_of_order<2, kLanes<double>>(table, votes, out, stride);
  if (table.order == 3) copy_cells_of_order<3, kLanes<double>>(table, votes, out, stride);
}

template <int lanes, int vectors>
void add_strip_to_cells(const ClassCode* votes, Index stride, MatrixView<const double> values,
                        CubeView<double> cells, Index first) {
  using Values = Vec<double, lanes>;
  for (Index r = 0; r < values.rows; ++r, votes += stride) {
    Values added[vectors];
    __builtin_memcpy(added, &values(r, first), sizeof added);
    for (Index member = 0; member < cells.samples; ++member) {
      double* cell = cells.at(member, votes[member]) + first;
#pragma GCC unroll 4
      for (int v = 0; v < vectors; ++v) {
        Values sums;
        __builtin_memcpy(&sums, cell + v * lanes, sizeof sums);
        store(cell + v * lanes, sums + added[v]);
      }
    }
  }
}

void add_to_cells(const ClassCode* votes, Index stride, MatrixView<const double> values,
                  CubeView<double> cells) {
  for_each_strip(min(cells.members, values.cols), [&]<int lanes, int vectors>(Index first) {
    add_strip_to_cells<lanes, vectors>(votes, stride, values, cells, first);
  });
}

}  // namespace

template <>
const VoteKernels& compiled_kernels<VoteKernels, kTarget>() {
  static constexpr VoteKernels table{transpose, label_agreed, add_cells, copy_cells, add_to_cells};
  return table;
}

}  // namespace eoc
