#include <atomic>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <random>
#include <thread>

#include "../../cpp/src/contention.hpp"
#include "eoc/parallel.hpp"
#include "eoc/resources.hpp"
#include "harness.hpp"

namespace eoc::testing {
namespace {

// The limits in a made-up file system. Each pair is a path and its text.
CgroupLimits limits_of(std::initializer_list<std::pair<const char*, const char*>> files) {
  namespace fs = std::filesystem;
  const fs::path root =
      fs::temp_directory_path() / ("eoc" + std::to_string(std::random_device{}()));
  for (const auto& [name, text] : files) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  const CgroupLimits limits = read_cgroup_limits(root.string());
  fs::remove_all(root);
  return limits;
}

EOC_TEST(the_tightest_ancestor_limits_a_version_2_group) {
  const auto limits = limits_of({{"proc/self/cgroup", "0::/pods/one"},
                                 {"sys/fs/cgroup/pods/memory.max", "2000000"},
                                 {"sys/fs/cgroup/pods/cpu.max", "max 100000"},
                                 {"sys/fs/cgroup/pods/one/memory.max", "max"},
                                 {"sys/fs/cgroup/pods/one/cpu.max", "150000 100000"},
                                 {"sys/fs/cgroup/pods/other/memory.max", "5"}});
  require(limits.memory == 2e6 && limits.cores == 1.5, limits.memory, " and ", limits.cores);
}

EOC_TEST(a_container_sees_its_version_1_group_at_the_top) {
  const auto limits =
      limits_of({{"proc/self/cgroup", "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n0::/"},
                 {"sys/fs/cgroup/memory/memory.limit_in_bytes", "3000000"},
                 {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000"},
                 {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000"}});
  require(limits.memory == 3e6 && limits.cores == 0.5, limits.memory, " and ", limits.cores);
}

EOC_TEST(groups_without_limits_limit_nothing) {
  for (const auto limits :
       {limits_of({}), limits_of({{"proc/self/cgroup", "1:cpu:/"},
                                  {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1"},
                                  {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}})}) {
    require(std::isinf(limits.memory) && std::isinf(limits.cores), "A limit was found.");
  }
}

// The simulated time of 20,000 regions of 0.2 ms of work, over their time on one thread.
template <class Duration>
double relative_time(Duration on_threads) {
  constexpr double kWork = 0.2e-3;
  constexpr int kRegions = 20'000;
  ContentionGuard guard;
  double now = 0;
  for (int region = 0; region < kRegions; ++region) {
    if (!guard.allows_threads(now)) {
      now += kWork;
      continue;
    }
    now += on_threads(region);
    guard.record(now, kWork - on_threads(region));
  }
  return now / (kRegions * kWork);
}

EOC_TEST(threads_are_given_up_only_while_they_lose) {
  const double busy = relative_time([](int) { return 8e-3; });
  require(busy < 1.05, "A busy machine costs ", busy, ".");
  const double idle = relative_time([](int region) { return region % 500 == 499 ? 4e-3 : 0.1e-3; });
  require(idle < 0.55, "Rare stalls cost ", idle, ".");
  const double freed = relative_time([](int region) { return region < 2000 ? 8e-3 : 0.1e-3; });
  require(freed < 0.7, "A machine that becomes idle costs ", freed, ".");
}

// A task that blocks uses no CPU time, just as a thread that has lost its core.
EOC_TEST(every_task_runs_once_while_threads_are_paused) {
  for (int region = 0; region < 8; ++region) {
    std::vector<std::atomic<int>> runs(region % 2 == 0 ? 4 : 80);
    parallel_for(std::ssize(runs), [&](Index task, int) {
      require(max_threads() == 1, "A task may not start threads.");
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      ++runs[task];
    });
    for (const auto& count : runs) require(count == 1, "A task ran ", count.load(), " times.");
  }
}

}  // namespace
}  // namespace eoc::testing
