#include <algorithm>

#include "eoc/checks.hpp"
#include "eoc/fusion/cells.hpp"

namespace eoc::fusion {
namespace {

double choose(Index n, int k) {
  double ways = 1;
  for (int i = 0; i < k; ++i)
    ways = ways * static_cast<double>(std::max<Index>(n - i, 0)) / (i + 1);
  return ways;
}

}  // namespace

Grouping::Grouping(Index n_members, Index n_classes, int group_size)
    : members(n_members), classes(n_classes), order(group_size) {
  require(order >= 1 && order <= kMaxOrder && order <= members, "Cannot form groups of ", order,
          " from ", members, " members.");
  require_class_count(classes);
  if (groups_among(members) > kMaxGroups) {
    Index most = order;
    while (groups_among(most + 1) <= kMaxGroups) ++most;
    fail("Confusion matrices of order ", order, " have a limit of ", most, " members (", kMaxGroups,
         " groups); got ", members, ". Select fewer members first.");
  }
  groups = static_cast<Index>(groups_among(members));
}

double Grouping::groups_among(Index n) const { return choose(n, order); }

std::uint64_t Grouping::cells_per_group() const {
  std::uint64_t cells = 1;
  for (int k = 0; k < order; ++k) cells *= classes;
  return cells;
}

Group Grouping::group(Index position) const {
  Group group{};
  Index member = 0;
  for (int k = 0; k < order - 1; ++k, ++member) {
    for (;; ++member) {
      const auto led = static_cast<Index>(choose(members - member - 1, order - k - 1));
      if (position < led) break;
      position -= led;
    }
    group[k] = static_cast<std::int32_t>(member);
  }
  group[order - 1] = static_cast<std::int32_t>(member + position);
  return group;
}

Index Grouping::position(const Group& group) const {
  double later = 0;
  for (int k = 0; k < order; ++k) later += choose(members - 1 - group[k], order - k);
  return groups - 1 - static_cast<Index>(later);
}

void Grouping::advance(Group& group) const {
  int k = order - 1;
  while (k > 0 && group[k] == members - order + k) --k;
  for (++group[k]; k + 1 < order; ++k) group[k + 1] = group[k] + 1;
}

}  // namespace eoc::fusion
