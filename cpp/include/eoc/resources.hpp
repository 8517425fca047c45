// What this process may use, which in a container is less than the machine has.
#pragma once

#include <string>

namespace eoc {

// In bytes: the least of the machine's memory, the control group's limit and the process's own.
double memory_limit();

// How much the process can still allocate, and the limit that leaves it no more.
struct AvailableMemory {
  double bytes;
  double limit;
};
AvailableMemory available_memory();

// The CPU quota of the control group, in cores. Infinite if there is none.
double cpu_quota();

struct CgroupLimits {
  double memory;
  double cores;
};

// The tightest limits of the process's control groups and their ancestors, in versions 1 and 2.
// `root` is put before the paths of /proc and /sys.
CgroupLimits read_cgroup_limits(const std::string& root = "");

}  // namespace eoc
