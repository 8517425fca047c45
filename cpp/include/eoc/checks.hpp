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

// Codes index tables, so each entry point that is handed some checks them first.
void require_codes(std::span<const ClassCode> codes, Index n_classes);
void require_codes(VoteView votes, Index n_classes);

bool all_finite(FeatureView rows);

// In bytes.
double physical_memory();

// Refuses work that cannot fit in the machine's memory, before any is allocated. `bytes` is a
// double so that absurd requests do not overflow.
void require_memory(double bytes, std::string_view what);

}  // namespace eoc
