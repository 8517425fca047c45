// One class's Gaussian in one subspace. Its matrix is the class's scatter plus a ridge.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "kernels/gaussians.hpp"

namespace eoc::densities {

// A point is a column.
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

// The log score of a class that has no rows. It is finite so that differences stay numbers.
inline constexpr double kImpossible = -1e300;

// The logarithm of prior times density, up to a constant, as a function of the distance.
struct ScoreLine {
  double offset = kImpossible;
  double slope = 0;

  static ScoreLine of(double weight, double ridge, Index size, double log_determinant);
  double operator()(double distance) const { return offset + slope * distance; }
};

class Gaussian {
 public:
  // A class without rows.
  Gaussian() = default;
  // Reads the lower triangle of `matrix`, which includes the ridge.
  static Gaussian from_matrix(const Vector& mean, Matrix matrix, double weight, double ridge);
  // For few points in many dimensions. `deviations` are scaled by the roots of their weights.
  static Gaussian from_deviations(const Vector& mean, const Matrix& deviations, double weight,
                                  double ridge);

  // `columns` is padded as PackedGaussian says.
  PackedGaussian packed(const Index* columns) const {
    return {columns, values_.data(), values_.data() + padded_size(), size_, triangular_,
            rank_,   ridge_};
  }
  Eigen::Map<const Vector> mean() const { return {values_.data(), size_}; }
  // The Cholesky factor, or the low-rank one.
  Matrix factor() const;

  bool triangular() const { return triangular_; }
  Index size() const { return size_; }
  double weight() const { return weight_; }
  double ridge() const { return ridge_; }
  double log_determinant() const { return log_determinant_; }
  ScoreLine score() const { return score_; }

 private:
  Gaussian(const Vector& mean, double weight, double ridge, double log_determinant,
           Index factor_values);
  Index padded_size() const { return round_up(size_, kFactorBlock); }

  std::vector<double> values_;
  Index size_ = 0;
  Index rank_ = 0;
  bool triangular_ = true;
  double weight_ = 0;
  double ridge_ = 0;
  double log_determinant_ = 0;
  ScoreLine score_;
};

// Replaces the lower triangle by its Cholesky factor, and returns the log determinant.
double factorize(Matrix& matrix);

// points = factor^-1 points, or factor^-T points, for a lower triangular factor.
void solve_lower(const Matrix& factor, Matrix& points);
void solve_transposed(const Matrix& factor, Matrix& points);

}  // namespace eoc::densities
