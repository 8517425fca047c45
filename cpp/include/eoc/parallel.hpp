// All threading goes through parallel_for.
#pragma once

#include <algorithm>
#include <functional>

#include "eoc/views.hpp"

namespace eoc {

// The threads that parallel_for would use if called here: 1 inside another parallel_for.
int max_threads();
void set_max_threads(int threads);

// Runs task(i, thread) for each i below n_tasks, with thread below max_threads(). The first
// exception stops the remaining tasks and is rethrown. Interrupts are noticed between tasks, so a
// task should take well under a second.
void parallel_for(Index n_tasks, const std::function<void(Index, int)>& task);

// Runs task(begin, end, thread) over consecutive ranges of at most `grain` items. The ranges do
// not depend on the thread count, so neither do sums that are accumulated per range.
template <class Task>
void parallel_ranges(Index n_items, Index grain, Task&& task) {
  grain = std::max<Index>(grain, 1);
  parallel_for(ceil_div(n_items, grain), [&](Index i, int thread) {
    task(i * grain, std::min(n_items, (i + 1) * grain), thread);
  });
}

// The hook throws to abandon the running call. It is run on the calling thread only, at most
// twenty times a second.
void set_interrupt_hook(void (*hook)());

// For long serial loops and long tasks. Costs one read of the clock.
void poll_interrupt();

}  // namespace eoc
