#include "kernels/probabilities.hpp"

#include "kernels/simd.hpp"

namespace eoc {
namespace {

constexpr Index kPrefetchBytes = 2048;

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

template <class Real>
bool all_proper(MatrixView<const Real> rows, Real tolerance) {
  if (rows.cols <= 4) return narrow_rows_are_proper<4>(rows, tolerance);
  constexpr int lanes = kLanes<Real>;
  const Index whole = rows.cols / lanes * lanes;
  Vec<Real> lane_numbers{}, least{};
  for (int lane = 0; lane < lanes; ++lane) lane_numbers[lane] = static_cast<Real>(lane);
  const auto in_tail = lane_numbers < static_cast<Real>(rows.cols - whole);
  bool proper = true;
  for (Index r = 0; r < rows.rows; ++r) {
    const Real* row = rows.row(r);
    Vec<Real> sums{};
    if (r * rows.cols + whole + lanes <= rows.size()) {
      sums = in_tail ? load(row + whole) : sums;
    } else {
      for (Index c = whole; c < rows.cols; ++c) sums[c - whole] = row[c];
    }
    Vec<Real> lowest = sums;
    for (Index c = 0; c < whole; c += lanes) {
      __builtin_prefetch(row + c + kPrefetchBytes / sizeof(Real));
      sums += load(row + c);
      lowest = min(lowest, load(row + c));
    }
    least = min(least, lowest);
    proper &= sums_to_one(sum_lanes(sums), tolerance);
  }
  return proper && min_lane(least) >= 0;
}

template <class Real>
Index first_improper(MatrixView<const Real> rows, double tolerance) {
  const Index step = max<Index>(1, 2048 / rows.cols);
  const auto proper = [&](Index first, Index count) {
    return all_proper<Real>({rows.row(first), count, rows.cols}, static_cast<Real>(tolerance));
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
