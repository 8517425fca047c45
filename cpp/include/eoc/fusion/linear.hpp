// Class probabilities as the softmax of a linear function of features.
#pragma once

#include <span>
#include <variant>
#include <vector>

#include "eoc/fusion/decisions.hpp"
#include "eoc/large_array.hpp"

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
  LinearModel(FeatureView coefficients, std::span<const double> intercepts);

  void predict(const Features& features, Decisions out) const;
  Index n_classes() const { return classes_; }

 private:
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
