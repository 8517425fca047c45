// The scores that a class's Gaussian would give had it never seen the queries' groups.
#pragma once

#include "densities/query_tiles.hpp"

namespace eoc::densities {

class Downdates {
 public:
  // `chosen` lists the block's queries, with those of one group next to each other.
  Downdates(const QdcModel& model, const Queries& queries, std::span<const Index> chosen,
            const Buckets& positions_by_group);

  // Given the whole class's distances, overwrites the scores of the queries that lose rows of it.
  // `distances` is overwritten too.
  void apply(Index member, Index c, QueryTiles& tiles, double* distances, double* scores) const;

 private:
  // Queries `begin` to `end` lose rows of this total weight from one class.
  struct Loss {
    Index begin;
    Index end;
    double weight;
    bool whole_class;
    // Standardised. There are none if the rows and the queries are all one point.
    Matrix points;
    Vector weights;
  };

  class Corrector;

  const QdcModel& model_;
  std::vector<std::vector<Loss>> losses_by_class_;
};

}  // namespace eoc::densities
