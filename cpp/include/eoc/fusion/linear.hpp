// Class probabilities as the softmax of a linear function of features.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <variant>
#include <vector>

#include "eoc/checks.hpp"
#include "eoc/fusion/decisions.hpp"
#include "eoc/large_array.hpp"
#include "eoc/parallel.hpp"

namespace eoc::fusion {

// Votes as features: one for each member and class, which is 1 where the member gave that vote.
struct OneHotVotes {
  VoteView votes;
  Index classes = 0;
};

using Features = std::variant<MatrixView<const float>, MatrixView<const double>, OneHotVotes>;

class LinearModel {
 public:
  // `coefficients` is features x classes. An intercept of -infinity rules its class out.
  LinearModel(MatrixView<const double> coefficients, std::span<const double> intercepts);

  // The same from coefficient(feature, class).
  template <class Coefficient>
  LinearModel(Index n_features, std::span<const double> intercepts, Coefficient coefficient)
      : LinearModel(n_features, intercepts) {
    parallel_ranges(n_features, round_up(ceil_div(1 << 16, classes_), 8),
                    [&](Index begin, Index end, int) {
                      bool finite = true;
                      for (Index f = begin; f < end; ++f) {
                        double* row = &coefficients_[f * width()];
                        for (Index c = 0; c < classes_; ++c)
                          finite &= std::isfinite(row[c] = coefficient(f, c));
                        std::fill(row + classes_, row + width(), 0.0);
                      }
                      require(finite, "A linear model's coefficients must be finite.");
                    });
  }

  void predict(const Features& features, Decisions out) const;
  Index n_classes() const { return classes_; }
  Index n_features() const { return features_; }
  const double* coefficients(Index feature) const { return &coefficients_[feature * width()]; }
  std::span<const double> intercepts() const { return std::span(intercepts_).first(classes_); }

 private:
  LinearModel(Index n_features, std::span<const double> intercepts);
  Index width() const { return std::ssize(intercepts_); }

  Index features_;
  Index classes_;
  std::vector<double> intercepts_;
  LargeArray<double> coefficients_;
};

struct LogisticProblem {
  Features features;
  std::span<const ClassCode> target;
  std::span<const double> weights;
  Index classes = 0;
  // The objective is C x the summed log loss + half the squared coefficients. Two classes are
  // penalised as if they shared one vector of coefficients.
  double C = 1;
  // Features this far apart tell of the same thing, as members' outputs for one class do, or 0.
  // Knowing it saves iterations.
  Index period = 0;
};

struct LogisticFit {
  std::vector<double> coefficients;
  std::vector<double> intercepts;
  Index iterations = 0;
  bool converged = false;
};

// Multinomial logistic regression, until no gradient of the mean loss exceeds `tolerance`.
LogisticFit fit_logistic(const LogisticProblem& problem, double tolerance = 1e-4,
                         Index max_iterations = 2000);

}  // namespace eoc::fusion
