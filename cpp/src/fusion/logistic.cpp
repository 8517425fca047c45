#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cmath>

#include "eoc/checks.hpp"
#include "eoc/fusion/linear.hpp"
#include "eoc/parallel.hpp"
#include "fusion/features.hpp"
#include "fusion/lbfgs.hpp"
#include "kernels/scores.hpp"
#include "kernels/votes.hpp"

namespace eoc::fusion {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// Between alike features, on the hard rows that give the loss its curvature.
constexpr double kAssumedCorrelation = 0.05;

// Rows are split into shares that are summed apart, so that threads change no result. Each share
// costs a gradient's worth of memory and time.
Index count_shares(const Features& features, Index width) {
  const Index products = count_rows(features) * count_active_features(features);
  const Index size = count_features(features) * width;
  const Index shares = std::min({products * width >> 17, products / (16 * count_features(features)),
                                 std::max<Index>((1 << 23) / size, 2)});
  return std::bit_floor(static_cast<std::size_t>(std::clamp<Index>(shares, 1, 16)));
}

// A point is (features + 1) x width: the coefficients, then what is added to the log priors.
class LogisticLoss {
 public:
  explicit LogisticLoss(const LogisticProblem& problem)
      : problem_(problem),
        rows_(count_rows(problem.features)),
        features_(count_features(problem.features)),
        width_(padded_width(problem.classes)),
        shares_(count_shares(problem.features, width_)),
        log_priors_(width_) {
    require_memory(8.0 * size() * (kWorkingVectors + std::ssize(shares_)), "Logistic regression");
    for (Index r = 0; r < rows_; ++r) log_priors_[problem.target[r]] += weight(r);
    total_weight_ = Eigen::VectorXd::Map(log_priors_.data(), width_).sum();
    const auto seen = std::ranges::count_if(log_priors_, [](double total) { return total > 0; });
    penalty_ = (seen == 2 ? 2 : 1) / (problem.C * total_weight_);
    for (Index c = 0; c < problem.classes; ++c)
      log_priors_[c] = std::log(log_priors_[c] / total_weight_);
    find_means();
  }

  Index size() const { return (features_ + 1) * width_; }

  double evaluate(const Buffer<double>& point, Buffer<double>& gradient) {
    parallel_for(std::ssize(shares_), [&](Index i, int) {
      sum_share(point, rows_ * i / std::ssize(shares_), rows_ * (i + 1) / std::ssize(shares_),
                shares_[i]);
    });
    const auto coefficients = Matrix::Map(point.data(), features_, width_);
    auto sums = as_matrix(gradient);
    sums.topRows(features_) = penalty_ * coefficients;
    sums.row(features_).setZero();
    double loss = penalty_ / 2 * coefficients.squaredNorm();
    for (Share& share : shares_) {
      sums += as_matrix(share.gradient);
      loss += share.loss;
    }
    return loss;
  }

  // Acts as if the features were centred, and the mean of alike features were no larger than
  // their differences.
  void precondition(Buffer<double>& vector) const {
    auto coefficients = as_matrix(vector).topRows(features_);
    auto intercepts = as_matrix(vector).row(features_);
    for (Index f = 0; f < features_; ++f) coefficients.row(f) -= means_[f] * intercepts;
    if (problem_.period > 0) {
      auto alike =
          Matrix::Map(vector.data(), features_ / problem_.period, problem_.period * width_);
      Eigen::RowVectorXd common = Eigen::RowVectorXd::Zero(alike.cols());
      for (Index i = 0; i < alike.rows(); ++i) common += alike.row(i);
      common *= (1 - 1 / (1 + kAssumedCorrelation * (alike.rows() - 1))) / alike.rows();
      alike.rowwise() -= common;
    }
    for (Index f = 0; f < features_; ++f) intercepts -= means_[f] * coefficients.row(f);
  }

  LogisticFit result(Buffer<double>& point, Descent descent) const {
    const Index classes = problem_.classes;
    LogisticFit fit{
        std::vector<double>(features_ * classes), {}, descent.iterations, descent.converged};
    Matrix::Map(fit.coefficients.data(), features_, classes) =
        as_matrix(point).topLeftCorner(features_, classes);
    fit.intercepts = intercepts(point);
    fit.intercepts.resize(classes);
    return fit;
  }

 private:
  struct alignas(64) Share {
    Buffer<double> gradient;
    double loss = 0;
  };

  Eigen::Map<Matrix> as_matrix(Buffer<double>& vector) const {
    return {vector.data(), features_ + 1, width_};
  }
  double weight(Index row) const { return problem_.weights.empty() ? 1 : problem_.weights[row]; }

  std::vector<double> intercepts(const Buffer<double>& point) const {
    std::vector<double> sums = log_priors_;
    for (Index c = 0; c < width_; ++c) sums[c] += point[features_ * width_ + c];
    return sums;
  }

  void find_means() {
    constexpr Index kColumns = padded_width(1);
    const Index step = rows_per_product(problem_.features, kColumns);
    Buffer<double> shares(step * kColumns), sums(features_ * kColumns);
    for (Index first = 0; first < rows_; first += step) {
      const Index n = std::min(step, rows_ - first);
      for (Index r = 0; r < n; ++r) shares[r * kColumns] = weight(first + r) / total_weight_;
      add_gradient(problem_.features, first, {shares.data(), n, kColumns},
                   {sums.data(), features_, kColumns}, 1);
      poll_interrupt();
    }
    means_ = Matrix::Map(sums.data(), features_, kColumns).col(0);
    require(means_.allFinite(), "The features of logistic regression must be finite.");
  }

  void sum_share(const Buffer<double>& point, Index begin, Index end, Share& share) const {
    share.gradient.assign(size(), 0);
    share.loss = 0;
    const Index step = rows_per_product(problem_.features, width_);
    const std::vector<double> offsets = intercepts(point);
    Buffer<double> room(std::min(step, end - begin) * width_);
    for (Index first = begin; first < end; first += step) {
      const MatrixView<double> block{room.data(), std::min(step, end - first), width_};
      fill_rows(block, offsets);
      add_scores(problem_.features, first, {point.data(), features_, width_}, block,
                 problem_.classes);
      kernels<ScoreKernels>().normalize({block, problem_.classes, true}, block);
      share.loss += to_residuals(first, block, &share.gradient[features_ * width_]);
      add_gradient(problem_.features, first, block, {share.gradient.data(), features_, width_},
                   problem_.classes);
      poll_interrupt();
    }
  }

  // Turns probabilities into the loss's gradient by the scores, adds them up, and returns the loss.
  double to_residuals(Index first, MatrixView<double> block, double* __restrict sums) const {
    double loss = 0;
    for (Index r = 0; r < block.rows; ++r) {
      const double share = weight(first + r) / total_weight_;
      double& own = block(r, problem_.target[first + r]);
      loss -= share * std::log(std::max(own, 1e-300));
      own -= 1;
    }
    for (Index r = 0; r < block.rows; ++r) {
      const double share = weight(first + r) / total_weight_;
      for (Index c = 0; c < width_; ++c) sums[c] += block(r, c) *= share;
    }
    return loss;
  }

  const LogisticProblem& problem_;
  Index rows_;
  Index features_;
  Index width_;
  std::vector<Share> shares_;
  std::vector<double> log_priors_;
  Eigen::VectorXd means_;
  double total_weight_;
  double penalty_;
};

}  // namespace

LogisticFit fit_logistic(const LogisticProblem& problem, double tolerance, Index max_iterations) {
  require_target(problem.target, problem.weights, count_rows(problem.features), problem.classes);
  check_features(problem.features, problem.classes);
  require(problem.C > 0, "C must be positive; got ", problem.C, ".");
  require(problem.period == 0 ||
              (problem.period > 0 && count_features(problem.features) % problem.period == 0),
          "The period must divide the number of features.");
  LogisticLoss loss(problem);
  const ConvexFunction function{[&](const Buffer<double>& point, Buffer<double>& gradient) {
                                  return loss.evaluate(point, gradient);
                                },
                                [&](Buffer<double>& vector) { loss.precondition(vector); }};
  Buffer<double> point(loss.size());
  return loss.result(point, minimize(function, point, tolerance, max_iterations));
}

}  // namespace eoc::fusion
