#include "eoc/scores.hpp"

#include <algorithm>

#include "eoc/parallel.hpp"
#include "kernels/scores.hpp"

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
  if (scores.cols == 0) return;
  const auto& kernel = kernels<ScoreKernels>();
  parallel_ranges(scores.rows, 32768 / scores.cols, [&](Index begin, Index end, int) {
    const MatrixView<double> part{scores.row(begin), end - begin, scores.cols};
    kernel.normalize({part, part.cols, false}, part);
  });
}

}  // namespace eoc
