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

TupleLayout::TupleLayout(Index n_members, Index n_classes, int tuple_size)
    : members(n_members), classes(n_classes), order(tuple_size) {
  require(order >= 1 && order <= kMaxOrder && order <= members, "Cannot form tuples of ", order,
          " from ", members, " members.");
  require_class_count(classes);
  if (tuples_among(members) > kMaxTuples) {
    Index largest = order;
    while (tuples_among(largest + 1) <= kMaxTuples) ++largest;
    fail("Confusion matrices of order ", order, " have a limit of ", largest, " members (",
         kMaxTuples, " tuples); got ", members, ". Select fewer members first.");
  }
  tuples = static_cast<Index>(tuples_among(members));
}

double TupleLayout::tuples_among(Index n) const { return choose(n, order); }

std::uint64_t TupleLayout::cells_per_tuple() const {
  std::uint64_t cells = 1;
  for (int k = 0; k < order; ++k) cells *= classes;
  return cells;
}

MemberTuple TupleLayout::tuple(Index position) const {
  MemberTuple tuple{};
  Index member = 0;
  for (int k = 0; k < order - 1; ++k, ++member) {
    for (;; ++member) {
      const auto led = static_cast<Index>(choose(members - member - 1, order - k - 1));
      if (position < led) break;
      position -= led;
    }
    tuple[k] = static_cast<std::int32_t>(member);
  }
  tuple[order - 1] = static_cast<std::int32_t>(member + position);
  return tuple;
}

Index TupleLayout::position(const MemberTuple& tuple) const {
  double later = 0;
  for (int k = 0; k < order; ++k) later += choose(members - 1 - tuple[k], order - k);
  return tuples - 1 - static_cast<Index>(later);
}

void TupleLayout::advance(MemberTuple& tuple) const {
  int k = order - 1;
  while (k > 0 && tuple[k] == members - order + k) --k;
  for (++tuple[k]; k + 1 < order; ++k) tuple[k + 1] = tuple[k] + 1;
}

}  // namespace eoc::fusion
