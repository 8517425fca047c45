#include "eoc/parallel.hpp"

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <exception>
#include <mutex>

#ifndef _WIN32
#include <pthread.h>
#endif

#ifdef _OPENMP
#include <omp.h>
#endif

#include "contention.hpp"
#include "eoc/checks.hpp"
#include "eoc/resources.hpp"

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
// Even on a busy machine, a region gets threads once it has run for this many seconds and has as
// long to go: one stall is then a small part of it.
constexpr double kLongRegion = 0.03;

// A caller that finds the mutex taken goes without the guard. So none ever waits, not even in a
// child that was forked while the mutex was held.
std::mutex guard_mutex;
ContentionGuard guard;

double wall_seconds() {
  return std::chrono::duration<double>(Clock::now().time_since_epoch()).count();
}

double thread_seconds() {
#ifdef _WIN32
  // Windows counts a thread's time in ticks that are longer than most regions.
  return wall_seconds();
#else
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return double(time.tv_sec) + 1e-9 * double(time.tv_nsec);
#endif
}

// Fixed for the life of the process, since callers size their buffers by max_threads().
int thread_limit() {
  static const int limit = [] {
    // A user may ask for more threads than there are cores, but a quota would only throttle them.
    const int cores = std::getenv("OMP_NUM_THREADS") ? omp_get_thread_limit() : omp_get_num_procs();
    return static_cast<int>(std::clamp<double>(cpu_quota(), 1, cores));
  }();
  return limit;
}

// Runs tasks on the calling thread for as long as threads would not pay. Returns how many it ran.
Index run_while_contended(Index n_tasks, const std::function<void(Index, int)>& task) {
  const double start = wall_seconds();
  if (const std::unique_lock lock(guard_mutex, std::try_to_lock);
      !lock || guard.allows_threads(start)) {
    return 0;
  }
  // The tasks see what they would on a thread of the region: max_threads() is 1.
  struct Region {
    const std::atomic<bool> failed = false;
    Region() { state.region_failed = &failed; }
    ~Region() { state.region_failed = nullptr; }
  } region;
  for (Index done = 0; done < n_tasks;) {
    task(done++, 0);
    poll_interrupt();
    const double elapsed = wall_seconds() - start, left = double(n_tasks - done);
    if (left > 1 && elapsed * std::min(1.0, left / double(done)) > kLongRegion) return done;
  }
  return n_tasks;
}

void run_on_threads(Index first, Index n_tasks, const std::function<void(Index, int)>& task) {
#if !defined(KMP_VERSION_MAJOR) && !defined(_WIN32)
  // libgomp hangs in a forked child unless its threads are released before the fork.
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
#endif
  std::atomic<Index> next = first;
  std::atomic<bool> failed = false;
  std::exception_ptr error;
  const int n_threads = max_threads();
  const double start = wall_seconds();
  double work = 0;
#pragma omp parallel num_threads(n_threads) reduction(+ : work)
  {
    const int thread = omp_get_thread_num();
    state.region_failed = &failed;
    state.is_worker = thread != 0;
    work -= thread_seconds();
    try {
      for (Index i = next++; i < n_tasks; i = next++) {
        poll_interrupt();
        task(i, thread);
      }
    } catch (...) {
      if (!failed.exchange(true)) error = std::current_exception();
    }
    work += thread_seconds();
    state.region_failed = nullptr;
    state.is_worker = false;
  }
  if (error) std::rethrow_exception(error);
  if (const std::unique_lock lock(guard_mutex, std::try_to_lock); lock) {
    const double end = wall_seconds();
    guard.record(end, work - (end - start));
  }
}
#endif

}  // namespace

int max_threads() {
#ifdef _OPENMP
  if (state.region_failed == nullptr) return std::min(omp_get_max_threads(), thread_limit());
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
  if (n_tasks > 1 && max_threads() > 1) {
    const Index done = run_while_contended(n_tasks, task);
    if (done < n_tasks) run_on_threads(done, n_tasks, task);
    return;
  }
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
