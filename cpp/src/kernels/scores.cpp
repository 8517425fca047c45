#include "kernels/scores.hpp"

#include "eoc/scores.hpp"
#include "kernels/simd_math.hpp"

namespace eoc {
namespace {

using Doubles = Vec<double>;
constexpr int kWidth = kLanes<double>;
constexpr Index kNarrow = 24;
constexpr double kLowest = -__DBL_MAX__;

// The least score that ties with the best.
template <class V>
EOC_INLINE V tie_threshold(V best, bool logarithms) {
  return logarithms ? lowest_tied(best) : best * (1 - kTieTolerance);
}

// Few classes: each lane is a row, and the last row fills any lanes that are left.
EOC_INLINE Doubles load_columns(ScoreRows rows, Index first, Doubles* columns) {
  const double* starts[kWidth];
  for (int lane = 0; lane < kWidth; ++lane) {
    starts[lane] = rows.scores.row(min(first + lane, rows.scores.rows - 1));
  }
  Doubles best = splat(kLowest);
  for (Index c = 0; c < rows.classes; ++c) {
    Doubles column{};
    for (int lane = 0; lane < kWidth; ++lane) column[lane] = starts[lane][c];
    best = max(columns[c] = column, best);
  }
  return best;
}

void narrow_winners(ScoreRows rows, ClassCode* labels) {
  for (Index first = 0; first < rows.scores.rows; first += kWidth) {
    Doubles columns[kNarrow];
    const Doubles tied = tie_threshold(load_columns(rows, first, columns), rows.logarithms);
    Vec<std::int64_t> winner{};
    for (std::int64_t c = rows.classes - 1; c >= 0; --c)
      winner = columns[c] >= tied ? splat(c) : winner;
    for (Index lane = 0; lane < min<Index>(kWidth, rows.scores.rows - first); ++lane) {
      labels[first + lane] = static_cast<ClassCode>(winner[lane]);
    }
  }
}

// A score as a share of the best one: exactly 1 on a tie, and for a row of zeros.
EOC_INLINE Doubles relative(Doubles scores, Doubles best, Doubles tied, bool logarithms) {
  if (logarithms) return scores >= tied ? splat(1.0) : exp(scores - best);
  return scores >= tied ? (best > 0 ? best : splat(1.0)) : scores;
}

void narrow_normalize(ScoreRows rows, MatrixView<double> probabilities) {
  for (Index first = 0; first < rows.scores.rows; first += kWidth) {
    Doubles columns[kNarrow];
    const Doubles best = load_columns(rows, first, columns);
    const Doubles tied = tie_threshold(best, rows.logarithms);
    Doubles total{};
    for (Index c = 0; c < rows.classes; ++c) {
      total += columns[c] = relative(columns[c], best, tied, rows.logarithms);
    }
    for (Index c = 0; c < rows.classes; ++c) columns[c] /= total;
    for (Index lane = 0; lane < min<Index>(kWidth, rows.scores.rows - first); ++lane) {
      double* row = probabilities.row(first + lane);
      for (Index c = 0; c < rows.classes; ++c) row[c] = columns[c][lane];
    }
  }
}

// Many classes: a row fills vectors, of which the last overlaps the one before.
EOC_INLINE double best_of(const double* row, Index classes) {
  Doubles peaks = max(load(row + classes - kWidth), splat(kLowest));
  Doubles others = peaks;
  Index c = 0;
  for (; c + 2 * kWidth <= classes; c += 2 * kWidth) {
    peaks = max(load(row + c), peaks);
    others = max(load(row + c + kWidth), others);
  }
  if (c + kWidth < classes) peaks = max(load(row + c), peaks);
  return max_lane(max(peaks, others));
}

void wide_winners(ScoreRows rows, ClassCode* labels) {
  for (Index r = 0; r < rows.scores.rows; ++r) {
    const double* row = rows.scores.row(r);
    const double tied = tie_threshold(best_of(row, rows.classes), rows.logarithms);
    labels[r] = 0;
    for (Index c = 0; c < rows.classes; c += kWidth) {
      const Index at = min(c, rows.classes - kWidth);
      if (const std::uint64_t found = lane_bits(load(row + at) >= tied)) {
        labels[r] = static_cast<ClassCode>(at + __builtin_ctzll(found));
        break;
      }
    }
  }
}

// Eight running sums on every target, so that all round alike.
EOC_INLINE double total_of(const double* row, Index classes) {
  constexpr int kSums = 8;
  Doubles sums[kSums / kWidth] = {};
  Index c = 0;
  for (; c + kSums <= classes; c += kSums) {
    for (int v = 0; v < kSums / kWidth; ++v) sums[v] += load(row + c + v * kWidth);
  }
  double total = 0;
  for (int i = 0; i < kSums; ++i) total += sums[i / kWidth][i % kWidth];
  for (; c < classes; ++c) total += row[c];
  return total;
}

template <class Change>
EOC_INLINE void change_row(const double* from, Index classes, double* to, Change change) {
  const Doubles last = change(load(from + classes - kWidth));
  for (Index c = 0; c + kWidth < classes; c += kWidth) store(to + c, change(load(from + c)));
  store(to + classes - kWidth, last);
}

void wide_normalize(ScoreRows rows, MatrixView<double> probabilities) {
  for (Index r = 0; r < rows.scores.rows; ++r) {
    double* out = probabilities.row(r);
    const Doubles best = splat(best_of(rows.scores.row(r), rows.classes));
    const Doubles tied = tie_threshold(best, rows.logarithms);
    change_row(rows.scores.row(r), rows.classes, out,
               [&](Doubles scores) { return relative(scores, best, tied, rows.logarithms); });
    const double total = total_of(out, rows.classes);
    change_row(out, rows.classes, out, [&](Doubles scores) { return scores / total; });
  }
}

void winners(ScoreRows rows, ClassCode* labels) {
  (rows.classes <= kNarrow ? narrow_winners : wide_winners)(rows, labels);
}

void normalize(ScoreRows rows, MatrixView<double> probabilities) {
  (rows.classes <= kNarrow ? narrow_normalize : wide_normalize)(rows, probabilities);
}

}  // namespace

template <>
const ScoreKernels& compiled_kernels<ScoreKernels, kTarget>() {
  static constexpr ScoreKernels table{winners, normalize};
  return table;
}

}  // namespace eoc
