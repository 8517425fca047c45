#include "fusion/lbfgs.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <utility>
#include <vector>

#include "eoc/large_array.hpp"
#include "eoc/parallel.hpp"

namespace eoc::fusion {
namespace {

// The sum of task(part) over fixed parts of the vectors; part(vector) is that stretch of one.
template <class Task>
double sweep(Index size, Task task) {
  constexpr Index kPart = 1 << 14;
  const auto on_part = [&](Index begin, Index end) {
    return task(
        [=](double* vector) { return Eigen::VectorXd::MapAligned(vector + begin, end - begin); });
  };
  if (size <= 2 * kPart) return on_part(0, size);
  std::vector<double> sums(ceil_div(size, kPart));
  parallel_ranges(size, kPart,
                  [&](Index begin, Index end, int) { sums[begin / kPart] = on_part(begin, end); });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

struct Step {
  double* move;
  double* gradient_change;
  double curvature = 0;
  double weight = 0;
};

class Descender {
 public:
  Descender(const ConvexFunction& function, std::span<double> start)
      : function_(function),
        size_(std::ssize(start)),
        storage_(make_large_array<double>(kWorkingVectors * round_up(size_, 8))),
        unused_(storage_.get()) {
    std::ranges::copy(start, point_);
    value_ = function.evaluate(point_, gradient_);
  }

  const double* point() const { return point_; }

  bool is_level(double tolerance) const {
    return std::all_of(gradient_, gradient_ + size_,
                       [&](double slope) { return std::abs(slope) <= tolerance; });
  }

  // False if no step lowers the function.
  bool advance() {
    find_direction(next_.move);
    const double length = search_line(next_.move);
    if (length == 0) return false;
    next_.curvature = sweep(size_, [&](auto part) {
      part(next_.move) *= -length;
      part(next_.gradient_change) = part(trial_gradient_) - part(gradient_);
      part(gradient_) = part(next_.gradient_change);
      return part(next_.move).dot(part(next_.gradient_change));
    });
    function_.precondition(gradient_);
    remember(next_.curvature / dot(gradient_, next_.gradient_change));
    std::swap(point_, trial_);
    std::swap(gradient_, trial_gradient_);
    return true;
  }

 private:
  double* new_vector() { return std::exchange(unused_, unused_ + round_up(size_, 8)); }

  double dot(double* a, double* b) const {
    return sweep(size_, [&](auto part) { return part(a).dot(part(b)); });
  }

  // Adds factor x `added` to `vector`; returns its product with `other`, found in the same pass.
  double add_then_dot(double* vector, double factor, double* added, double* other) const {
    return sweep(
        size_, [&](auto part) { return (part(vector) += factor * part(added)).dot(part(other)); });
  }

  // The two-loop recursion: from the gradient to the direction of the next step, reversed.
  void find_direction(double* vector) {
    std::copy_n(gradient_, size_, vector);
    const Index n = std::ssize(steps_);
    double product = n > 0 ? dot(vector, steps_[0].move) : 0;
    for (Index i = 0; i < n; ++i) {
      Step& step = steps_[i];
      step.weight = product / step.curvature;
      product = add_then_dot(vector, -step.weight, step.gradient_change,
                             i + 1 < n ? steps_[i + 1].move : vector);
    }
    function_.precondition(vector);
    if (n == 0) return;
    product = sweep(size_, [&](auto part) {
      return (part(vector) *= scale_).dot(part(steps_.back().gradient_change));
    });
    for (Index i = n - 1; i >= 0; --i) {
      const Step& step = steps_[i];
      product = add_then_dot(vector, step.weight - product / step.curvature, step.move,
                             i > 0 ? steps_[i - 1].gradient_change : vector);
    }
  }

  // Leaves the point that it accepts in `trial_`, and returns the step's length, or 0.
  double search_line(double* direction) {
    const double slope = dot(direction, gradient_);
    double length = 1;
    for (int attempt = 0; attempt < 60; ++attempt) {
      sweep(size_, [&](auto part) {
        part(trial_) = part(point_) - length * part(direction);
        return 0.0;
      });
      const double reached = function_.evaluate(trial_, trial_gradient_);
      if (reached <= value_ - 1e-4 * length * slope) {
        value_ = reached;
        return length;
      }
      const double parabola_minimum = slope * length / (2 * (reached - value_ + slope * length));
      length *= parabola_minimum > 0.1 ? std::min(parabola_minimum, 0.5) : 0.1;
    }
    return 0;
  }

  void remember(double scale) {
    if (!(next_.curvature > 0 && std::isfinite(scale))) return;
    scale_ = scale;
    steps_.push_front(next_);
    if (std::ssize(steps_) <= kRememberedSteps) {
      next_ = {new_vector(), new_vector()};
    } else {
      next_ = steps_.back();
      steps_.pop_back();
    }
  }

  const ConvexFunction& function_;
  Index size_;
  LargeArray<double> storage_;
  double* unused_;
  double* point_ = new_vector();
  double* gradient_ = new_vector();
  double* trial_ = new_vector();
  double* trial_gradient_ = new_vector();
  Step next_{new_vector(), new_vector()};
  // The newest first.
  std::deque<Step> steps_;
  double value_;
  double scale_ = 1;
};

}  // namespace

Descent minimize(const ConvexFunction& function, std::span<double> point, double tolerance,
                 Index max_iterations) {
  Descender descender(function, point);
  Index iterations = 0;
  while (!descender.is_level(tolerance) && iterations < max_iterations && descender.advance()) {
    ++iterations;
    poll_interrupt();
  }
  std::copy_n(descender.point(), point.size(), point.data());
  return {iterations, descender.is_level(tolerance)};
}

}  // namespace eoc::fusion
