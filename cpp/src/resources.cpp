#include "eoc/resources.hpp"

#include <algorithm>
#include <fstream>
#include <limits>

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/resource.h>
#include <unistd.h>
#endif

#include "eoc/checks.hpp"

namespace eoc {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

// A missing file, "max" and -1 all mean that there is no limit.
double read_limit(std::istream&& file) {
  double limit = 0;
  return file >> limit && limit > 0 ? limit : kUnlimited;
}

double read_cores(std::istream&& quota_file, std::istream&& period_file) {
  const double quota = read_limit(std::move(quota_file));
  const double period = read_limit(std::move(period_file));
  return period < kUnlimited ? quota / period : kUnlimited;
}

const CgroupLimits& cgroup_limits() {
  static const CgroupLimits limits = read_cgroup_limits();
  return limits;
}

// Memory in bytes, as each kind of limit counts it.
struct Memory {
  double resident = 0, address_space = 0, data = 0;
};

#ifdef _WIN32
Memory memory_limits() { return {physical_memory(), kUnlimited, kUnlimited}; }

Memory memory_in_use() { return {}; }
#else
double page_size() { return static_cast<double>(sysconf(_SC_PAGESIZE)); }

// The process's own limits are read each time, since a program may lower them as it runs.
Memory memory_limits() {
  const auto own_limit = [](auto resource) {
    rlimit limit{};
    const bool is_set = getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    return is_set ? static_cast<double>(limit.rlim_cur) : kUnlimited;
  };
  return {std::min(physical_memory(), cgroup_limits().memory), own_limit(RLIMIT_AS),
          own_limit(RLIMIT_DATA)};
}

// All zero where there is no /proc. Pages of files do not count as resident: they can be dropped.
Memory memory_in_use() {
  double size = 0, resident = 0, of_files = 0, unused = 0, data = 0;
  std::ifstream("/proc/self/statm") >> size >> resident >> of_files >> unused >> unused >> data;
  return {(resident - of_files) * page_size(), size * page_size(), data * page_size()};
}
#endif

}  // namespace

CgroupLimits read_cgroup_limits(const std::string& root) {
  using File = std::ifstream;
  CgroupLimits limits{kUnlimited, kUnlimited};
  File groups(root + "/proc/self/cgroup");
  // Each line is id:controllers:path. Version 2 names no controllers.
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    const std::string mount = root + "/sys/fs/cgroup/" + controllers;
    // A container may see its own group at the top of the mount, where the walk ends.
    for (path += '/'; path.find('/') != std::string::npos;) {
      path.erase(path.rfind('/'));
      const std::string folder = mount + path + '/';
      File quota_and_period(folder + "cpu.max");
      limits.memory = std::min({limits.memory, read_limit(File(folder + "memory.max")),
                                read_limit(File(folder + "memory.limit_in_bytes"))});
      limits.cores = std::min(
          {limits.cores, read_cores(std::move(quota_and_period), std::move(quota_and_period)),
           read_cores(File(folder + "cpu.cfs_quota_us"), File(folder + "cpu.cfs_period_us"))});
    }
  }
  return limits;
}

double physical_memory() {
#ifdef _WIN32
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  GlobalMemoryStatusEx(&status);
  return static_cast<double>(status.ullTotalPhys);
#else
  return static_cast<double>(sysconf(_SC_PHYS_PAGES)) * page_size();
#endif
}

double memory_limit() {
  const Memory limits = memory_limits();
  return std::min({limits.resident, limits.address_space, limits.data});
}

AvailableMemory available_memory() {
  const Memory limits = memory_limits(), used = memory_in_use();
  const auto under = [&](double Memory::* kind) {
    return AvailableMemory{std::max(0.0, limits.*kind - used.*kind), limits.*kind};
  };
  return std::ranges::min(
      {under(&Memory::resident), under(&Memory::address_space), under(&Memory::data)}, {},
      &AvailableMemory::bytes);
}

double cpu_quota() { return cgroup_limits().cores; }

}  // namespace eoc
