// Each test runs on every instruction set that the CPU has, with one thread and with two.
#pragma once

#include <string_view>

#include "eoc/checks.hpp"
#include "reference/samples.hpp"

namespace eoc::testing {

bool add_test(const char* file, const char* name, void (*body)());

#define EOC_TEST(name)                                                                      \
  void name();                                                                              \
  [[maybe_unused]] const bool name##_added = eoc::testing::add_test(__FILE__, #name, name); \
  void name()

// `what` names the case in the message of a failure.
template <class Found, class Expected, class... What>
void expect_close(const Found& found, const Expected& expected, double tolerance,
                  const What&... what) {
  const double gap = reference::largest_gap(found, expected);
  require(gap <= tolerance, what..., " differs from the reference by ", gap, ".");
}

template <class Found, class Expected, class... What>
void expect_equal(const Found& found, const Expected& expected, const What&... what) {
  expect_close(found, expected, 0, what...);
}

}  // namespace eoc::testing
