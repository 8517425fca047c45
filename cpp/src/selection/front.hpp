// The ensembles that no other beats on both loss and cost.
#pragma once

#include "eoc/selection/search.hpp"

namespace eoc {

class FrontArchive {
 public:
  // Of two equal in both, the smaller stays, and then the earlier.
  void offer(Subset subset, double loss, double cost);

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Entry& entry : entries_) visit(entry.subset);
  }

  // Sets the front, and as the selection its member of lowest loss.
  void conclude(const Problem& problem, Selection& result) const;

 private:
  struct Entry {
    double cost, loss;
    std::vector<std::uint64_t> subset;
  };

  // By rising cost, and so by falling loss.
  std::vector<Entry> entries_;
};

}  // namespace eoc
