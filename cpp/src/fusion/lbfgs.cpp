#include "fusion/lbfgs.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <deque>

#include "eoc/parallel.hpp"

namespace eoc::fusion {
namespace {

using Vector = Buffer<double>;

auto map(Vector& vector) { return Eigen::VectorXd::MapAligned(vector.data(), std::ssize(vector)); }

struct Step {
  Vector move;
  Vector gradient_change;
  double curvature = 0;
  double weight = 0;
};

class History {
 public:
  explicit History(const ConvexFunction& function) : function_(function) {}

  // The two-loop recursion: from the gradient to the direction of the next step, reversed.
  void to_direction(Vector& vector) {
    for (Step& step : steps_) {
      step.weight = map(step.move).dot(map(vector)) / step.curvature;
      map(vector) -= step.weight * map(step.gradient_change);
      poll_interrupt();
    }
    function_.precondition(vector);
    map(vector) *= scale_;
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
      const double excess = map(step->gradient_change).dot(map(vector)) / step->curvature;
      map(vector) += (step->weight - excess) * map(step->move);
      poll_interrupt();
    }
  }

  // Keeps the step, and leaves `step` with storage that may be reused.
  void remember(Step& step) {
    step.curvature = map(step.move).dot(map(step.gradient_change));
    scaled_ = step.gradient_change;
    function_.precondition(scaled_);
    const double scale = step.curvature / map(scaled_).dot(map(step.gradient_change));
    if (!(step.curvature > 0 && std::isfinite(scale))) return;
    scale_ = scale;
    steps_.push_front(std::move(step));
    step = {};
    if (std::ssize(steps_) <= kRememberedSteps) return;
    step = std::move(steps_.back());
    steps_.pop_back();
  }

 private:
  const ConvexFunction& function_;
  std::deque<Step> steps_;
  Vector scaled_;
  double scale_ = 1;
};

}  // namespace

Descent minimize(const ConvexFunction& function, Vector& point, double tolerance,
                 Index max_iterations) {
  Vector gradient(point.size()), trial(point.size()), trial_gradient(point.size());
  double value = function.evaluate(point, gradient);
  History history(function);
  Step step;
  for (Index iteration = 0;; ++iteration) {
    if (map(gradient).lpNorm<Eigen::Infinity>() <= tolerance) return {iteration, true};
    if (iteration == max_iterations) return {iteration, false};
    step.move = gradient;
    history.to_direction(step.move);
    const double slope = map(step.move).dot(map(gradient));
    double length = 1;
    for (int attempt = 0;; ++attempt) {
      if (attempt == 60) return {iteration, false};
      map(trial) = map(point) - length * map(step.move);
      const double reached = function.evaluate(trial, trial_gradient);
      if (reached <= value - 1e-4 * length * slope) {
        value = reached;
        break;
      }
      const double parabola_minimum = slope * length / (2 * (reached - value + slope * length));
      length *= parabola_minimum > 0.1 ? std::min(parabola_minimum, 0.5) : 0.1;
    }
    map(step.move) *= -length;
    step.gradient_change.resize(point.size());
    map(step.gradient_change) = map(trial_gradient) - map(gradient);
    history.remember(step);
    point.swap(trial);
    gradient.swap(trial_gradient);
  }
}

}  // namespace eoc::fusion
