#include "eoc/parallel.hpp"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <exception>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "eoc/checks.hpp"

namespace eoc {
namespace {

using Clock = std::chrono::steady_clock;
constexpr auto kPollPeriod = std::chrono::milliseconds(50);

struct Abandoned {};

struct ThreadState {
  const std::atomic<bool>* region_failed = nullptr;
  bool is_worker = false;
  Clock::time_point next_poll{};
};

thread_local ThreadState state;
std::atomic<void (*)()> interrupt_hook = nullptr;

#ifdef _OPENMP
void run_on_threads(Index n_tasks, const std::function<void(Index, int)>& task) {
#ifndef KMP_VERSION_MAJOR
  // libgomp hangs in a forked child unless its threads are released before the fork.
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
#endif
  std::atomic<Index> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr error;
#pragma omp parallel
  {
    const int thread = omp_get_thread_num();
    state.region_failed = &failed;
    state.is_worker = thread != 0;
    try {
      for (Index i = next++; i < n_tasks; i = next++) {
        poll_interrupt();
        task(i, thread);
      }
    } catch (...) {
      if (!failed.exchange(true)) error = std::current_exception();
    }
    state.region_failed = nullptr;
    state.is_worker = false;
  }
  if (error) std::rethrow_exception(error);
}
#endif

}  // namespace

int max_threads() {
#ifdef _OPENMP
  if (state.region_failed == nullptr) return omp_get_max_threads();
#endif
  return 1;
}

void set_max_threads(int threads) {
  require(threads >= 1, "The number of threads must be at least 1; got ", threads, ".");
#ifdef _OPENMP
  omp_set_num_threads(threads);
#endif
}

void parallel_for(Index n_tasks, const std::function<void(Index, int)>& task) {
#ifdef _OPENMP
  if (n_tasks > 1 && max_threads() > 1) return run_on_threads(n_tasks, task);
#endif
  for (Index i = 0; i < n_tasks; ++i) {
    if (i > 0) poll_interrupt();
    task(i, 0);
  }
}

void set_interrupt_hook(void (*hook)()) { interrupt_hook = hook; }

void poll_interrupt() {
  if (state.region_failed != nullptr && *state.region_failed) throw Abandoned{};
  const auto hook = interrupt_hook.load();
  if (state.is_worker || hook == nullptr) return;
  const auto now = Clock::now();
  if (now < state.next_poll) return;
  state.next_poll = now + kPollPeriod;
  hook();
}

}  // namespace eoc
