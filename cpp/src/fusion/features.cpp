#include "fusion/features.hpp"

#include <algorithm>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"
#include "kernels/linear.hpp"
#include "kernels/votes.hpp"

namespace eoc::fusion {
namespace {

constexpr Index kWorkPerTask = 1 << 18;

// Calls dense(matrix) or one_hot(votes).
template <class Dense, class OneHot>
auto visit_features(const Features& features, Dense dense, OneHot one_hot) {
  if (const auto* votes = std::get_if<OneHotVotes>(&features)) return one_hot(*votes);
  if (const auto* singles = std::get_if<MatrixView<const float>>(&features)) return dense(*singles);
  return dense(std::get<MatrixView<const double>>(features));
}

// The members whose coefficients fit in cache together.
Index members_per_run(const OneHotVotes& input, Index width) {
  return std::clamp<Index>((1 << 14) / (input.classes * width), 4, 256);
}

void add_vote_scores(const OneHotVotes& input, Index first, MatrixView<const double> coefficients,
                     MatrixView<double> scores) {
  std::vector<const ClassCode*> rows(scores.rows);
  const Index step = members_per_run(input, scores.cols);
  for (Index m = 0; m < input.votes.cols; m += step) {
    for (Index r = 0; r < scores.rows; ++r) rows[r] = &input.votes(first + r, m);
    const CubeView<const double> run{coefficients.row(m * input.classes),
                                     std::min(step, input.votes.cols - m), input.classes,
                                     scores.cols};
    kernels<VoteKernels>().add_coefficients(run, rows.data(), scores);
  }
}

template <class Real>
void add_product(Factor<Real> left, MatrixView<const double> right, MatrixView<double> sums,
                 Index columns) {
  const Index depth = ceil_div(1 << 26, sums.size());
  for (Index k = 0; k < right.rows; k += depth) {
    if (k > 0) poll_interrupt();
    kernels<LinearKernels<Real>>().add_product(
        {left.data + k * left.depth_stride, left.row_stride, left.depth_stride},
        {right.row(k), std::min(depth, right.rows - k), right.cols}, sums, columns);
  }
}

}  // namespace

Index count_rows(const Features& features) {
  return visit_features(
      features, [](auto matrix) { return matrix.rows; },
      [](OneHotVotes input) { return input.votes.rows; });
}

Index count_features(const Features& features) {
  return visit_features(
      features, [](auto matrix) { return matrix.cols; },
      [](OneHotVotes input) { return input.votes.cols * input.classes; });
}

Index count_active_features(const Features& features) {
  return visit_features(
      features, [](auto matrix) { return matrix.cols; },
      [](OneHotVotes input) { return input.votes.cols; });
}

void check_features(const Features& features, Index n_classes) {
  require(count_features(features) >= 1, "A linear model needs at least one feature.");
  if (const auto* input = std::get_if<OneHotVotes>(&features)) {
    require(input->classes == n_classes, "Expected votes for ", n_classes, " classes.");
    require_codes(input->votes, n_classes);
  }
}

void add_scores(const Features& features, Index first, MatrixView<const double> coefficients,
                MatrixView<double> scores, Index columns) {
  const auto dense = [&]<class Real>(MatrixView<const Real> matrix) {
    add_product<Real>({matrix.row(first), matrix.cols, 1}, coefficients, scores, columns);
  };
  visit_features(features, dense, [&](OneHotVotes input) {
    // Inside another parallel region, this and the like in add_gradient run serially.
    const Index grain = round_up(ceil_div(kWorkPerTask, input.votes.cols * columns), 48);
    parallel_ranges(scores.rows, grain, [&](Index begin, Index end, int) {
      add_vote_scores(input, first + begin, coefficients,
                      {scores.row(begin), end - begin, scores.cols});
    });
  });
}

void add_gradient(const Features& features, Index first, MatrixView<const double> residuals,
                  MatrixView<double> sums, Index columns) {
  const auto dense = [&]<class Real>(MatrixView<const Real> matrix) {
    add_product<Real>({matrix.row(first), 1, matrix.cols}, residuals, sums, columns);
  };
  visit_features(features, dense, [&](OneHotVotes input) {
    const Index step = members_per_run(input, sums.cols);
    const Index grain = round_up(ceil_div(kWorkPerTask, residuals.rows * columns), step);
    parallel_ranges(input.votes.cols, grain, [&](Index begin, Index end, int) {
      for (Index m = begin; m < end; m += step) {
        const CubeView<double> run{sums.row(m * input.classes), std::min(step, end - m),
                                   input.classes, sums.cols};
        kernels<VoteKernels>().add_to_cells(&input.votes(first, m), input.votes.cols, residuals,
                                            run);
      }
    });
  });
}

Index rows_per_product(const Features& features, Index width) {
  const Index row_bytes = std::holds_alternative<OneHotVotes>(features) ? 2 : 8;
  const Index cached = (1 << 18) / (row_bytes * count_active_features(features) + 8 * width);
  return round_up(std::clamp<Index>(cached, std::min<Index>(2 * width, 96), 480), 24);
}

}  // namespace eoc::fusion
