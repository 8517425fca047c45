#include "kernels/votes.hpp"

#include "kernels/simd.hpp"
#include "kernels/simd_strips.hpp"

namespace eoc {
namespace {

// A strip of rows stays in cache while each of its columns is read.
void transpose(VoteView votes, ClassCode* columns, Index stride) {
  constexpr Index kStrip = 64;
  for (Index first = 0; first < votes.rows; first += kStrip) {
    const Index end = min(first + kStrip, votes.rows);
    for (Index c = 0; c < votes.cols; ++c) {
      for (Index r = first; r < end; ++r) columns[c * stride + r] = votes(r, c);
    }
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
  Index n_open = 0;
  for (Index r = 0; r < votes.rows; ++r) {
    const ClassCode* row = votes.row(r);
    const ClassCode leader = labels[r] = likely_leader(row, votes.cols);
    std::int32_t agreeing = 0;
    for (Index member = 0; member < votes.cols; ++member) agreeing += row[member] == leader;
    open[n_open] = r;
    n_open += agreeing < needed[leader];
  }
  return n_open;
}

// Each of the two look-ups gives the values that a row's votes choose at one of `size()` steps.
template <int order>
struct CellLookup {
  DenseRun run;

  EOC_INLINE Index size() const { return run.tuples.rows; }
  EOC_INLINE const double* operator()(Index tuple, const ClassCode* votes) const {
    Index cell = tuple;
    for (int k = 0; k < order; ++k) cell = cell * run.classes + votes[run.tuples(tuple, k)];
    return run.cells[cell];
  }
};

struct CoefficientLookup {
  CubeView<const double> coefficients;

  EOC_INLINE Index size() const { return coefficients.samples; }
  EOC_INLINE const double* operator()(Index member, const ClassCode* votes) const {
    return coefficients.at(member, votes[member]);
  }
};

template <class Action>
void with_lookup(DenseRun run, Action action) {
  if (run.order == 1) action(CellLookup<1>{run});
  if (run.order == 2) action(CellLookup<2>{run});
  if (run.order == 3) action(CellLookup<3>{run});
}

// Holds the sums of `abreast` rows and `vectors` x `lanes` classes, from `first` on, in registers.
template <int lanes, int vectors, int abreast, class Lookup>
EOC_INLINE void add_tile(Lookup look_up, const ClassCode* const* rows, double* scores, Index stride,
                         Index first) {
  using Values = Vec<double, lanes>;
  Values sums[abreast][vectors];
  for (int r = 0; r < abreast; ++r) {
    for (int v = 0; v < vectors; ++v) {
      __builtin_memcpy(&sums[r][v], scores + r * stride + first + v * lanes, sizeof(Values));
    }
  }
  for (Index step = 0; step < look_up.size(); ++step) {
#pragma GCC unroll 4
    for (int r = 0; r < abreast; ++r) {
      const double* chosen = look_up(step, rows[r]) + first;
#pragma GCC unroll 8
      for (int v = 0; v < vectors; ++v) {
        Values values;
        __builtin_memcpy(&values, chosen + v * lanes, sizeof values);
        sums[r][v] += values;
      }
    }
  }
  for (int r = 0; r < abreast; ++r) {
    for (int v = 0; v < vectors; ++v) store(scores + r * stride + first + v * lanes, sums[r][v]);
  }
}

template <class Lookup>
void add_chosen(Lookup look_up, Index classes, const ClassCode* const* rows,
                MatrixView<double> scores) {
  for_each_strip(classes, [=]<int lanes, int vectors>(Index first) {
    constexpr int abreast = 4 * vectors < kVectorRegisters ? 4 : 2;
    Index r = 0;
    for (; r + abreast <= scores.rows; r += abreast)
      add_tile<lanes, vectors, abreast>(look_up, rows + r, scores.row(r), scores.cols, first);
    for (; r < scores.rows; ++r)
      add_tile<lanes, vectors, 1>(look_up, rows + r, scores.row(r), scores.cols, first);
  });
}

void add_cells(DenseRun run, const ClassCode* const* rows, MatrixView<double> scores) {
  with_lookup(run, [&](auto look_up) { add_chosen(look_up, run.classes, rows, scores); });
}

void add_coefficients(CubeView<const double> coefficients, const ClassCode* const* rows,
                      MatrixView<double> scores) {
  add_chosen(CoefficientLookup{coefficients}, coefficients.members, rows, scores);
}

// Copies `lanes` values at a time; the last copy overlaps the one before.
template <int lanes, class Lookup>
void copy_chosen(Lookup look_up, Index classes, VoteView votes, double* out, Index stride) {
  if constexpr (lanes > 1) {
    if (classes < lanes) return copy_chosen<lanes / 2>(look_up, classes, votes, out, stride);
  }
  const Index last = classes - lanes;
  for (Index r = 0; r < votes.rows; ++r) {
    double* to = out + r * stride;
    for (Index tuple = 0; tuple < look_up.size(); ++tuple, to += classes) {
      const double* from = look_up(tuple, votes.row(r));
      for (Index c = 0; c < last; c += lanes) __builtin_memcpy(to + c, from + c, 8 * lanes);
      __builtin_memcpy(to + last, from + last, 8 * lanes);
    }
  }
}

void copy_cells(DenseRun run, VoteView votes, double* out, Index stride) {
  with_lookup(run, [&](auto look_up) {
    copy_chosen<kLanes<double>>(look_up, run.classes, votes, out, stride);
  });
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
  static constexpr VoteKernels table{transpose,  label_agreed,     add_cells,
                                     copy_cells, add_coefficients, add_to_cells};
  return table;
}

}  // namespace eoc
