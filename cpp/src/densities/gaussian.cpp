#include "densities/gaussian.hpp"

#include <Eigen/Cholesky>
#include <cmath>

#include "densities/scatter.hpp"
#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"

namespace eoc::densities {
namespace {

// Eigen's blocked solvers cost more to set up than this many single solves take.
constexpr Index kFewPoints = 4;
constexpr Index kFactorPanel = 128;

// Where entry (i, j) of a factor lies in its packed form.
Index triangular_place(Index i, Index j) {
  const Index first = i / kFactorBlock * kFactorBlock;
  return first * (first + kFactorBlock) / 2 + j * kFactorBlock + i % kFactorBlock;
}

Index low_rank_place(Index i, Index j, Index size) {
  return (i / kFactorBlock * size + j) * kFactorBlock + i % kFactorBlock;
}

template <class Triangle>
void solve(const Triangle& triangle, Matrix& points) {
  if (points.cols() <= kFewPoints) {
    for (Index i = 0; i < points.cols(); ++i) triangle.solveInPlace(points.col(i));
    return;
  }
  for (Index first = 0; first < points.cols(); first += kFactorPanel) {
    if (first > 0) poll_interrupt();
    triangle.solveInPlace(points.middleCols(first, std::min(kFactorPanel, points.cols() - first)));
  }
}

}  // namespace

ScoreLine ScoreLine::of(double weight, double ridge, Index size, double log_determinant) {
  if (!(weight > 0)) return {};
  const double divisor = weight + ridge;
  return {std::log(weight) + (static_cast<double>(size) * std::log(divisor) - log_determinant) / 2,
          -divisor / 2};
}

// Large matrices go a panel at a time, so that Ctrl-C is noticed.
double factorize(Matrix& matrix) {
  for (Index first = 0; first < matrix.rows(); first += kFactorPanel) {
    const Index width = std::min(kFactorPanel, matrix.rows() - first);
    const Index rest = matrix.rows() - first - width;
    Eigen::Ref<Matrix> corner = matrix.block(first, first, width, width);
    const Eigen::LLT<Eigen::Ref<Matrix>> cholesky(corner);
    require(cholesky.info() == Eigen::Success,
            "A class's covariance is singular to working precision. Raise regularization, or "
            "scale the sample weights down: they count as numbers of rows.");
    if (rest == 0) break;
    Eigen::Ref<Matrix> below = matrix.block(first + width, first, rest, width);
    cholesky.matrixU().solveInPlace<Eigen::OnTheRight>(below);
    matrix.bottomRightCorner(rest, rest).selfadjointView<Eigen::Lower>().rankUpdate(below, -1);
    poll_interrupt();
  }
  double total = 0;
  for (Index i = 0; i < matrix.rows(); ++i) total += 2 * std::log(matrix(i, i));
  return total;
}

void solve_lower(const Matrix& factor, Matrix& points) {
  solve(factor.triangularView<Eigen::Lower>(), points);
}

void solve_transposed(const Matrix& factor, Matrix& points) {
  solve(factor.transpose().triangularView<Eigen::Upper>(), points);
}

Gaussian::Gaussian(const Vector& mean, double weight, double ridge, double log_determinant,
                   Index factor_values)
    : size_(mean.size()),
      weight_(weight),
      ridge_(ridge),
      log_determinant_(log_determinant),
      score_(ScoreLine::of(weight, ridge, size_, log_determinant)) {
  values_.resize(padded_size() + factor_values);
  std::copy_n(mean.data(), size_, values_.data());
}

Gaussian Gaussian::from_matrix(const Vector& mean, Matrix matrix, double weight, double ridge) {
  const Index size = mean.size();
  Gaussian gaussian(mean, weight, ridge, factorize(matrix),
                    triangular_place(round_up(size, kFactorBlock), 0));
  double* packed = gaussian.values_.data() + gaussian.padded_size();
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < i; ++j) packed[triangular_place(i, j)] = -matrix(i, j);
    packed[triangular_place(i, i)] = 1 / matrix(i, i);
  }
  return gaussian;
}

// By Woodbury, (r I + U U^T)^-1 = (I - B^T B) / r, where B = chol(r I + U^T U)^-1 U^T.
Gaussian Gaussian::from_deviations(const Vector& mean, const Matrix& deviations, double weight,
                                   double ridge) {
  const Index size = mean.size();
  const Index rank = deviations.cols();
  Matrix factor = deviations.transpose();
  Matrix gram = scatter_of(factor);
  gram.diagonal().array() += ridge;
  const double log_determinant =
      factorize(gram) + static_cast<double>(size - rank) * std::log(ridge);
  solve_lower(gram, factor);

  Gaussian gaussian(mean, weight, ridge, log_determinant, round_up(rank, kFactorBlock) * size);
  gaussian.triangular_ = false;
  gaussian.rank_ = rank;
  double* packed = gaussian.values_.data() + gaussian.padded_size();
  for (Index j = 0; j < size; ++j) {
    for (Index i = 0; i < rank; ++i) packed[low_rank_place(i, j, size)] = factor(i, j);
  }
  return gaussian;
}

Matrix Gaussian::factor() const {
  const double* packed = values_.data() + padded_size();
  Matrix factor = Matrix::Zero(triangular_ ? size_ : rank_, size_);
  for (Index j = 0; j < size_; ++j) {
    if (triangular_) {
      factor(j, j) = 1 / packed[triangular_place(j, j)];
      for (Index i = j + 1; i < size_; ++i) factor(i, j) = -packed[triangular_place(i, j)];
    } else {
      for (Index i = 0; i < rank_; ++i) factor(i, j) = packed[low_rank_place(i, j, size_)];
    }
  }
  return factor;
}

}  // namespace eoc::densities
