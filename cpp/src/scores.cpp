#include "eoc/scores.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "eoc/parallel.hpp"

namespace eoc {

ClassCode normalize_scores(std::span<double> scores) {
  double best = 0;
  double total = 0;
  for (const double score : scores) {
    best = std::max(best, score);
    total += score;
  }
  if (!(total > 0)) {
    std::ranges::fill(scores, 1.0 / static_cast<double>(scores.size()));
    return 0;
  }
  const double tied = best * (1 - kTieTolerance);
  const auto winner = std::ranges::find_if(scores, [&](double score) { return score >= tied; });
  for (double& score : scores) score = (score >= tied ? best : score) / total;
  return static_cast<ClassCode>(winner - scores.begin());
}

void normalize_rows(MatrixView<double> scores) {
  parallel_ranges(scores.rows, 32768 / std::max<Index>(scores.cols, 1),
                  [&](Index begin, Index end, int) {
                    for (Index r = begin; r < end; ++r) {
                      normalize_scores(std::span(scores.row(r), scores.cols));
                    }
                  });
}

ClassCode normalize_log_scores(std::span<double> scores) {
  double best = std::numeric_limits<double>::lowest();
  for (const double score : scores) best = std::max(best, score);
  // A sum of logarithms is rounded relative to its own size.
  const double tied = best - kTieTolerance * std::max(1.0, std::abs(best));
  for (double& score : scores) score = score >= tied ? 1 : std::exp(score - best);
  return normalize_scores(scores);
}

}  // namespace eoc
