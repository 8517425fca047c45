// Argument checks. Each throws std::invalid_argument with the cause.
#pragma once

#include <span>
#include <sstream>
#include <stdexcept>
#include <string_view>

#include "eoc/views.hpp"

namespace eoc {

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw std::invalid_argument(message.str());
}

template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) fail(parts...);
}

void require_class_count(Index n_classes);

// Codes index tables, so each entry point that is handed some checks them first.
void require_codes(std::span<const ClassCode> codes, Index n_classes);
void require_codes(VoteView votes, Index n_classes);

// Accepts `length` weights that are not negative and have a finite, positive sum, or none at all,
// which stands for ones. Returns the sum.
double require_weights(std::span<const double> weights, Index length);

bool all_finite(FeatureView rows);

// In bytes.
double physical_memory();

// Refuses work that cannot fit in the machine's memory, before any is allocated. `bytes` is a
// double so that absurd requests do not overflow.
void require_memory(double bytes, std::string_view what);

}  // namespace eoc
