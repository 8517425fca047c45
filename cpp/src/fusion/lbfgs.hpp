// Limited-memory BFGS, for smooth convex functions.
#pragma once

#include <functional>
#include <span>

#include "eoc/views.hpp"

namespace eoc::fusion {

struct ConvexFunction {
  // Returns the value at a point and writes the gradient there.
  std::function<double(const double* point, double* gradient)> evaluate;
  // Multiplies a vector, in place, by a guess at the inverse Hessian, up to scale.
  std::function<void(double* vector)> precondition;
};

struct Descent {
  Index iterations;
  bool converged;
};

inline constexpr Index kRememberedSteps = 10;
// The vectors of the point's size that `minimize` holds.
inline constexpr Index kWorkingVectors = 2 * kRememberedSteps + 6;

// Moves `point` until no entry of the gradient exceeds `tolerance`.
Descent minimize(const ConvexFunction& function, std::span<double> point, double tolerance,
                 Index max_iterations);

}  // namespace eoc::fusion
