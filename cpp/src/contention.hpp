// Decides when threads are worth starting.
//
// OpenMP's threads spin while they wait for each other. If another program has taken one's core,
// every short parallel region lasts a scheduler's time slice, and a fit takes many times longer
// than on one thread. The wait policy belongs to the whole process and is fixed when the runtime
// loads, so it is not ours to set. Instead, each region is compared with the CPU time of its tasks,
// which is what one thread would have needed. Once threads have lost more time than they recently
// saved, short regions run on the calling thread for a multiple of the time lost. The multiple
// doubles for as long as threads keep losing, so that trying them again costs a few percent.
#pragma once

#include <algorithm>

namespace eoc {

// Times are in seconds.
class ContentionGuard {
 public:
  bool allows_threads(double now) const { return now >= paused_until_; }

  // Notes a region that has just ended, and how much sooner than on one thread.
  void record(double now, double saved) {
    if (saved < 0 && saved > -kMinStall) return;
    credit_ = std::min(credit_ + saved, kMaxCredit);
    if (credit_ == kMaxCredit) multiple_ = kMinMultiple;
    if (credit_ >= 0) return;
    paused_until_ = now + std::min(-saved * multiple_, kMaxPause);
    multiple_ = std::min(2 * multiple_, kMaxMultiple);
    credit_ = 0;
  }

 private:
  // Waking a thread on an idle machine takes less than this, and a time slice takes more.
  static constexpr double kMinStall = 0.5e-3;
  static constexpr double kMaxCredit = 20e-3;
  static constexpr double kMinMultiple = 8, kMaxMultiple = 128;
  static constexpr double kMaxPause = 2;

  double credit_ = kMaxCredit / 4;
  double multiple_ = kMinMultiple;
  double paused_until_ = 0;
};

}  // namespace eoc
