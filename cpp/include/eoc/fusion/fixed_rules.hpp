// Kittler's rules: each class's probabilities, reduced over the members.
#pragma once

#include <span>

#include "eoc/fusion/decisions.hpp"

namespace eoc::fusion {

enum class FixedRule { sum, product, minimum, maximum, median };

// In the product a probability counts as at least this, so that one zero does not erase the rest.
inline constexpr double kProductFloor = 1e-300;

// `member_weights` may be empty, and only the sum uses them.
void apply_fixed_rule(FixedRule rule, ProbabilityView probabilities,
                      std::span<const double> member_weights, Decisions out);

}  // namespace eoc::fusion
