#include "kernels/probabilities.hpp"

#include <utility>

#include "kernels/simd.hpp"

namespace eoc {
namespace {

constexpr Index kPrefetchBytes = 2048;
constexpr Index kLongestInSets = 64;

template <class Real>
EOC_INLINE bool sums_to_one(Real total, Real tolerance) {
  return (total >= 1 - tolerance) & (total <= 1 + tolerance);
}

// With few classes the compiler vectorises across rows, given a constant width.
template <int width, class Real>
bool narrow_rows_are_proper(MatrixView<const Real> rows, Real tolerance) {
  if (rows.cols != width) {
    if constexpr (width > 1) return narrow_rows_are_proper<width - 1>(rows, tolerance);
  }
  Index proper = 0;
  for (Index r = 0; r < rows.rows; ++r) {
    Real total = 0;
    Real least = 0;
    for (int c = 0; c < width; ++c) {
      total += rows.data[r * width + c];
      least = min(least, rows.data[r * width + c]);
    }
    proper += sums_to_one(total, tolerance) & (least >= 0);
  }
  return proper == rows.rows;
}

// Lanes with the bit `step` clear get sums of two of a's lanes, and the others of two of b's.
template <int step, class V, int... lane>
EOC_INLINE V fold_pair(V a, V b, std::integer_sequence<int, lane...>) {
  constexpr int lanes = sizeof...(lane);
  return __builtin_shufflevector(a, b, (lane & step ? lanes + lane - step : lane)...) +
         __builtin_shufflevector(a, b, (lane & step ? lanes + lane : lane + step)...);
}

// Lane i gets the total of the lanes of vectors[i].
template <int count, class V>
EOC_INLINE V totals_of(const V* vectors) {
  if constexpr (count == 1) {
    return vectors[0];
  } else {
    return fold_pair<count / 2>(
        totals_of<count / 2>(vectors), totals_of<count / 2>(vectors + count / 2),
        std::make_integer_sequence<int, sizeof(V) / sizeof(vectors[0][0])>{});
  }
}

template <class Real>
bool row_is_proper(const Real* row, Index classes, Real tolerance) {
  constexpr int lanes = kLanes<Real>;
  Vec<Real> sums[2] = {}, lowest[2] = {};
  Index c = 0;
  for (; c + 2 * lanes <= classes; c += 2 * lanes) {
    for (int v = 0; v < 2; ++v) {
      const Real* from = row + c + v * lanes;
      if (v * kVectorBytes % 64 == 0) __builtin_prefetch(from + kPrefetchBytes / sizeof(Real));
      sums[v] += load(from);
      lowest[v] = min(lowest[v], load(from));
    }
  }
  Real total = sum_lanes(sums[0] + sums[1]), least = min_lane(min(lowest[0], lowest[1]));
  for (; c < classes; ++c) total += row[c], least = min(least, row[c]);
  return sums_to_one(total, tolerance) && least >= 0;
}

// Takes as many rows at a time as a vector has lanes, so that they share the sums across lanes.
// Reads less than a vector past the last row.
template <class Real>
bool sets_are_proper(MatrixView<const Real> rows, Real tolerance) {
  constexpr int lanes = kLanes<Real>;
  const Index whole = (rows.cols - 1) / lanes * lanes;
  Vec<Real> lane_numbers{}, least{};
  for (int lane = 0; lane < lanes; ++lane) lane_numbers[lane] = static_cast<Real>(lane);
  const auto in_tail = lane_numbers < static_cast<Real>(rows.cols - whole);
  auto proper = least == 0;
  for (Index first = 0; first < rows.rows; first += lanes) {
    Vec<Real> sums[lanes], lowest{};
#pragma GCC unroll 16
    for (int r = 0; r < lanes; ++r) {
      __builtin_prefetch(rows.row(first + r) + whole + kPrefetchBytes / sizeof(Real));
      sums[r] = in_tail ? load(rows.row(first + r) + whole) : Vec<Real>{};
      lowest = min(lowest, sums[r]);
    }
    for (Index c = 0; c < whole; c += lanes) {
      Vec<Real> low{};
#pragma GCC unroll 16
      for (int r = 0; r < lanes; ++r) {
        const Real* from = rows.row(first + r) + c;
        if (c * sizeof(Real) % 64 == 0) __builtin_prefetch(from + kPrefetchBytes / sizeof(Real));
        sums[r] += load(from);
        low = min(low, load(from));
      }
      lowest = min(lowest, low);
    }
    least = min(least, lowest);
    const Vec<Real> totals = totals_of<lanes>(sums);
    proper &= (totals >= 1 - tolerance) & (totals <= 1 + tolerance);
  }
  return lane_bits(proper == 0) == 0 && min_lane(least) >= 0;
}

// `spare_rows` more may be read.
template <class Real>
bool all_proper(MatrixView<const Real> rows, Index spare_rows, Real tolerance) {
  if (rows.cols <= 4) return narrow_rows_are_proper<4>(rows, tolerance);
  constexpr int lanes = kLanes<Real>;
  const Index safe = rows.rows - max<Index>(ceil_div(lanes, rows.cols) - spare_rows, 0);
  const Index in_sets = rows.cols > kLongestInSets ? 0 : max<Index>(safe, 0) / lanes * lanes;
  bool proper = sets_are_proper<Real>({rows.data, in_sets, rows.cols}, tolerance);
  for (Index r = in_sets; r < rows.rows; ++r)
    proper &= row_is_proper(rows.row(r), rows.cols, tolerance);
  return proper;
}

template <class Real>
Index first_improper(MatrixView<const Real> rows, double tolerance) {
  const Index step = round_up(ceil_div(2048, rows.cols), kLanes<Real>);
  const auto proper = [&](Index first, Index count) {
    return all_proper<Real>({rows.row(first), count, rows.cols}, rows.rows - first - count,
                            static_cast<Real>(tolerance));
  };
  for (Index first = 0; first < rows.rows; first += step) {
    const Index count = min(step, rows.rows - first);
    if (proper(first, count)) continue;
    for (Index r = first; r < first + count; ++r) {
      if (!proper(r, 1)) return r;
    }
  }
  return rows.rows;
}

template <class Real>
void most_probable(MatrixView<const Real> rows, ClassCode* classes) {
  constexpr int lanes = kLanes<Real>;
  for (Index r = 0; r < rows.rows; ++r) {
    const Real* row = rows.row(r);
    Index winner = 0;
    if (rows.cols >= lanes) {
      const Index last = rows.cols - lanes;
      Vec<Real> peaks = load(row + last);
      for (Index c = 0; c < last; c += lanes) peaks = max(peaks, load(row + c));
      const Real best = max_lane(peaks);
      for (Index c = 0; c < rows.cols; c += lanes) {
        if (const std::uint64_t found = lane_bits(load(row + min(c, last)) == best)) {
          winner = min(c, last) + __builtin_ctzll(found);
          break;
        }
      }
    } else {
      Real best = row[0];
      for (Index c = 1; c < rows.cols; ++c) {
        winner += (c - winner) * (row[c] > best);
        best = max(best, row[c]);
      }
    }
    classes[r] = static_cast<ClassCode>(winner);
  }
}

template <class Real>
constexpr ProbabilityKernels<Real> kTable{first_improper<Real>, most_probable<Real>};

}  // namespace

template <>
const ProbabilityKernels<float>& compiled_kernels<ProbabilityKernels<float>, kTarget>() {
  return kTable<float>;
}

template <>
const ProbabilityKernels<double>& compiled_kernels<ProbabilityKernels<double>, kTarget>() {
  return kTable<double>;
}

}  // namespace eoc
