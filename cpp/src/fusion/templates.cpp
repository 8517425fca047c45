#include "eoc/fusion/templates.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"

namespace eoc::fusion {

double sum_by_class(ProbabilityView probabilities, std::span<const ClassCode> target,
                    std::span<const double> weights, MatrixView<double> sums) {
  const auto add_rows = [&](auto cube) {
    require_target(target, weights, cube.samples, cube.classes);
    require(sums.rows == cube.classes && sums.cols == cube.members * cube.classes,
            "Expected space for each class's summed outputs.");
    std::fill_n(sums.data, sums.size(), 0.0);
    // One sum of squares for each column lets the loop run in vectors.
    std::vector<double> squares(sums.cols);
    for (Index r = 0; r < cube.samples; ++r) {
      const double weight = weights.empty() ? 1 : weights[r];
      const auto* row = cube.at(r);
      double* own = sums.row(target[r]);
      for (Index i = 0; i < sums.cols; ++i) {
        own[i] += row[i] * weight;
        squares[i] += row[i] * weight * row[i];
      }
      if (r % 1024 == 1023) poll_interrupt();
    }
    return std::accumulate(squares.begin(), squares.end(), 0.0);
  };
  return std::visit(add_rows, probabilities);
}

}  // namespace eoc::fusion
