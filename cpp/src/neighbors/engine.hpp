// An engine finds neighbours in one subspace. All give the same answers, at different costs.
#pragma once

#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "eoc/buffer.hpp"
#include "kernels/nearest.hpp"
#include "kernels/scan.hpp"
#include "neighbors/training_set.hpp"

namespace eoc::neighbors {

// What the members of one subspace need from its search.
struct SearchSpec {
  std::vector<Index> features;
  Index k = 0;
  // If not, the k neighbours may come in any order and without their distances.
  bool ranked = false;
};

// Each training row's group, in the orders that the engines keep the rows in.
struct RowGroups {
  std::span<const std::int32_t> by_row;
  std::vector<std::int32_t> by_class;
  std::vector<std::int32_t> interleaved;
};

// Queries by column, padded with finite values to a multiple of kTileQueries.
struct QueryBatch {
  const double* const* columns;  // one for each of the subspace's features
  Index count;
  const RowGroups* row_groups;  // null when no row is left out
  const std::int32_t* groups;
};

// Most of a large scratch array is never touched, so zeroing it would outlast a small search.
template <class T>
struct UninitializedAllocator : CacheLineAllocator<T> {
  using CacheLineAllocator<T>::CacheLineAllocator;
  void construct(T* item) { new (item) T; }
};

template <class T>
using Room = std::vector<T, UninitializedAllocator<T>>;

// A thread's working memory.
struct Scratch {
  // The result, k to a query. Where all possible neighbours have one class, they may be replaced
  // by any rows of that class at distance 0, which casts the same votes.
  std::vector<double> distances;
  std::vector<std::int64_t> rows;
  // After a scan with a budget: the median squared distance to the k-th neighbour, as a share of a
  // typical row's.
  double remoteness = 0;

  Buffer<double> point, candidate_distances, squared_norms, leading_norms, margins, sums;
  Buffer<std::int64_t> candidate_rows;
  Buffer<std::int32_t> cutoffs, hit_counts;
  Room<std::int32_t> words, maxima, leaders, positions, scores;
  Room<BlockHit> hits, every_block;
  Room<TileHit> tile_hits;
  std::vector<const double*> packed_columns;

  const double* point_of(const QueryBatch& batch, Index query, Index n_features);
  Candidates candidates(Index capacity);
  void keep(Candidates nearest, Index query, Index k);
};

// Room for n items, whose values are unspecified.
template <class Vector>
auto* room(Vector& vector, Index n) {
  if (std::ssize(vector) < n) vector.resize(n);
  return vector.data();
}

class Engine {
 public:
  virtual ~Engine() = default;
  virtual Index bytes() const = 0;

  // Fills scratch.rows and scratch.distances, and returns an estimate of the cycles taken. May
  // give up, leaving them incomplete, once that passes `budget`.
  virtual double search(const QueryBatch& batch, Scratch& scratch,
                        double budget = std::numeric_limits<double>::infinity()) const = 0;
};

// In cycles, roughly. `per_query` is a hope, to be replaced by a measurement.
struct EngineCost {
  double build;
  double per_query;
  // The hope is a long shot, so the queries seen so far must already justify the build.
  bool speculative = false;
};

struct ScanLayout {
  const ScanKernels::Width* width;
  // Positions in the subspace's features, in the order in which they are packed.
  std::vector<Index> order;
  // The scan reads only these first words of each row, which bound its distance from below.
  Index n_leading_words;
};

// The scans worth trying.
std::vector<ScanLayout> scan_layouts(const TrainingSet&, const SearchSpec&);

// The training set and the spec must outlive the engine.
std::unique_ptr<Engine> make_scan(const TrainingSet&, const SearchSpec&, const ScanLayout&);
EngineCost scan_cost(const TrainingSet&, const SearchSpec&, const ScanLayout&);

std::unique_ptr<Engine> make_tree(const TrainingSet&, const SearchSpec&);
EngineCost tree_cost(const TrainingSet&, const SearchSpec&);

}  // namespace eoc::neighbors
