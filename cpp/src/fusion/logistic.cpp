#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "eoc/buffer.hpp"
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

// Rows are split into shards that are summed apart, so that threads change no result. Each shard
// costs a gradient's worth of memory and time.
Index count_shards(const Features& features, Index width) {
  const Index products = count_rows(features) * count_active_features(features);
  const Index size = count_features(features) * width;
  const Index shards = std::min({products * width >> 17, products / (16 * count_features(features)),
                                 std::max<Index>((1 << 23) / size, 2)});
  return std::bit_floor(static_cast<std::size_t>(std::clamp<Index>(shards, 1, 16)));
}

// A point is (features + 1) x classes: the coefficients, then what is added to the log priors.
class LogisticLoss {
 public:
  explicit LogisticLoss(const LogisticProblem& problem)
      : problem_(problem),
        rows_(count_rows(problem.features)),
        features_(count_features(problem.features)),
        classes_(problem.classes),
        width_(padded_width(problem.classes)),
        shards_(count_shards(problem.features, width_)),
        log_priors_(width_) {
    require_memory(
        8.0 * size() * (kWorkingVectors + 1) + 8.0 * padded_size() * (std::ssize(shards_) + 1),
        "Logistic regression");
    padded_ = make_large_array<double>(padded_size());
    for (Shard& shard : shards_) shard.gradient = make_large_array<double>(padded_size());
    for (Index r = 0; r < rows_; ++r) log_priors_[problem.target[r]] += weight(r);
    total_weight_ = Eigen::VectorXd::Map(log_priors_.data(), width_).sum();
    const auto seen = std::ranges::count_if(log_priors_, [](double total) { return total > 0; });
    penalty_ = (seen == 2 ? 2 : 1) / (problem.C * total_weight_);
    for (Index c = 0; c < classes_; ++c) log_priors_[c] = std::log(log_priors_[c] / total_weight_);
    find_means();
  }

  Index size() const { return (features_ + 1) * classes_; }

  double evaluate(const double* point, double* gradient) {
    for_each_part([&](Index begin, Index end) {
      for (Index f = begin; f < end; ++f) {
        std::fill(std::copy_n(point + f * classes_, classes_, &padded_[f * width_]),
                  &padded_[(f + 1) * width_], 0.0);
      }
    });
    const Index n_shards = std::ssize(shards_);
    parallel_for(n_shards, [&](Index i, int) {
      sum_shard(rows_ * i / n_shards, rows_ * (i + 1) / n_shards, shards_[i]);
    });
    for_each_part([&](Index begin, Index end) {
      for (Index f = begin; f < end; ++f) {
        double* sums = gradient + f * classes_;
        const double penalty = f < features_ ? penalty_ : 0;
        for (Index c = 0; c < classes_; ++c) sums[c] = penalty * point[f * classes_ + c];
        for (const Shard& shard : shards_) {
          for (Index c = 0; c < classes_; ++c) sums[c] += shard.gradient[f * width_ + c];
        }
      }
    });
    double loss = penalty_ / 2 * Eigen::VectorXd::Map(point, features_ * classes_).squaredNorm();
    for (const Shard& shard : shards_) loss += shard.loss;
    return loss;
  }

  // Acts as if the features were centred, and the mean of alike features were no larger than
  // their differences.
  void precondition(double* vector) const {
    auto coefficients = Matrix::Map(vector, features_, classes_);
    auto intercepts = Eigen::RowVectorXd::Map(vector + features_ * classes_, classes_);
    for (Index f = 0; f < features_; ++f) coefficients.row(f) -= means_[f] * intercepts;
    if (problem_.period > 0) {
      auto alike = Matrix::Map(vector, features_ / problem_.period, problem_.period * classes_);
      Eigen::RowVectorXd common = Eigen::RowVectorXd::Zero(alike.cols());
      for (Index i = 0; i < alike.rows(); ++i) common += alike.row(i);
      // With fewer rows than features, chance makes other directions as steep as the mean's.
      const double steepness =
          1 + kAssumedCorrelation * (alike.rows() - 1) / (1 + features_ / total_weight_);
      common *= (1 - 1 / steepness) / alike.rows();
      alike.rowwise() -= common;
    }
    for (Index f = 0; f < features_; ++f) intercepts -= means_[f] * coefficients.row(f);
  }

  Descent descend(std::span<double> point, double tolerance, Index max_iterations) {
    const ConvexFunction function{
        [&](const double* at, double* gradient) { return evaluate(at, gradient); },
        [&](double* vector) { precondition(vector); }};
    return minimize(function, point, tolerance, max_iterations);
  }

  LogisticFit result(std::vector<double> point, Descent descent) const {
    std::vector<double> offsets = intercepts(&point[features_ * classes_]);
    offsets.resize(classes_);
    point.resize(features_ * classes_);
    return {std::move(point), std::move(offsets), descent.iterations, descent.converged};
  }

 private:
  struct alignas(64) Shard {
    LargeArray<double> gradient;
    double loss = 0;
  };

  Index padded_size() const { return (features_ + 1) * width_; }
  double weight(Index row) const { return problem_.weights.empty() ? 1 : problem_.weights[row]; }

  // Calls task(begin, end) for ranges of a point's rows.
  template <class Task>
  void for_each_part(Task task) const {
    parallel_ranges(features_ + 1, (1 << 15) / width_,
                    [&](Index begin, Index end, int) { task(begin, end); });
  }

  std::vector<double> intercepts(const double* added) const {
    std::vector<double> sums = log_priors_;
    for (Index c = 0; c < classes_; ++c) sums[c] += added[c];
    return sums;
  }

  void find_means() {
    constexpr Index kColumns = padded_width(1);
    const Index step = rows_per_product(problem_.features, kColumns);
    Buffer<double> fractions(step * kColumns), sums(features_ * kColumns);
    for (Index first = 0; first < rows_; first += step) {
      const Index n = std::min(step, rows_ - first);
      for (Index r = 0; r < n; ++r) fractions[r * kColumns] = weight(first + r) / total_weight_;
      add_gradient(problem_.features, first, {fractions.data(), n, kColumns},
                   {sums.data(), features_, kColumns}, 1);
      poll_interrupt();
    }
    means_ = Matrix::Map(sums.data(), features_, kColumns).col(0);
    require(means_.allFinite(), "The features of logistic regression must be finite.");
  }

  void sum_shard(Index begin, Index end, Shard& shard) const {
    std::fill_n(shard.gradient.get(), padded_size(), 0.0);
    shard.loss = 0;
    const Index step = rows_per_product(problem_.features, width_);
    const std::vector<double> offsets = intercepts(&padded_[features_ * width_]);
    Buffer<double> buffer(std::min(step, end - begin) * width_);
    for (Index first = begin; first < end; first += step) {
      const MatrixView<double> block{buffer.data(), std::min(step, end - first), width_};
      fill_rows(block, offsets);
      add_scores(problem_.features, first, {padded_.get(), features_, width_}, block, classes_);
      kernels<ScoreKernels>().normalize({block, classes_, true}, block);
      shard.loss += to_residuals(first, block, &shard.gradient[features_ * width_]);
      add_gradient(problem_.features, first, block, {shard.gradient.get(), features_, width_},
                   classes_);
      poll_interrupt();
    }
  }

  // Turns probabilities into the loss's gradient by the scores, adds them up, and returns the loss.
  double to_residuals(Index first, MatrixView<double> block, double* __restrict sums) const {
    // A run of rows of equal weight shares one logarithm, until its product nears underflow.
    double loss = 0, product = 1;
    for (Index r = 0; r < block.rows; ++r) {
      double& own = block(r, problem_.target[first + r]);
      product *= std::max(own, 1e-290);
      own -= 1;
      if (product < 1e-16 || r + 1 == block.rows || weight(first + r + 1) != weight(first + r)) {
        loss -= weight(first + r) * std::log(std::exchange(product, 1));
      }
    }
    const double scale = 1 / total_weight_;
    for (Index r = 0; r < block.rows; ++r) {
      const double fraction = weight(first + r) * scale;
      for (Index c = 0; c < width_; ++c) sums[c] += block(r, c) *= fraction;
    }
    return loss * scale;
  }

  const LogisticProblem& problem_;
  Index rows_;
  Index features_;
  Index classes_;
  Index width_;
  // The point, in the width that the kernels need.
  LargeArray<double> padded_;
  std::vector<Shard> shards_;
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
  std::vector<double> point(loss.size());
  const Descent descent = loss.descend(point, tolerance, max_iterations);
  return loss.result(std::move(point), descent);
}

}  // namespace eoc::fusion
