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

// What the caller needs of the k neighbours. The less it needs, the fewer distances are computed.
enum class Need {
  // Their classes, in any order.
  plain_vote,
  // Their classes and distances, nearest first, unless they all have one class.
  ranked_vote,
  // The rows themselves and their distances, nearest first.
  rows,
};

struct SearchSpec {
  std::vector<Index> features;
  Index k = 0;
  Need need = Need::plain_vote;

  bool ranked() const { return need != Need::plain_vote; }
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

// Most of a large scratch array is never touched. Zeroing it would take longer than a small search.
template <class T>
struct UninitializedAllocator : CacheLineAllocator<T> {
  using CacheLineAllocator<T>::CacheLineAllocator;
  void construct(T* item) { new (item) T; }
};

template <class T>
using UninitializedBuffer = std::vector<T, UninitializedAllocator<T>>;

// A thread's working memory.
struct Scratch {
  // The result, k to a query. If only a vote is needed and all possible neighbours have one class,
  // they may be replaced by any rows of that class at distance 0, which casts the same vote.
  std::vector<double> distances;
  std::vector<std::int64_t> rows;
  // After a scan with a budget: the median squared distance to the k-th neighbour, as a fraction of
  // the squared distance to a typical row.
  double relative_distance = 0;

  Buffer<double> point, candidate_distances, waiting_distances, squared_norms, leading_norms,
      margins, sums;
  Buffer<std::int64_t> candidate_rows, waiting_rows;
  Buffer<std::int32_t> cutoffs, hit_counts;
  UninitializedBuffer<std::int32_t> words, maxima, stripes, positions, scores;
  UninitializedBuffer<BlockHit> hits, every_block;
  UninitializedBuffer<TileHit> tile_hits;
  std::vector<const double*> packed_columns;

  const double* point_of(const QueryBatch& batch, Index query, Index n_features);
  Candidates candidates(Index capacity);
  // The last list of candidates then stays valid until the next call of this function.
  void set_candidates_aside();
  void keep(Candidates nearest, Index query, Index k);
};

// Grows the vector to at least n items, whose values are unspecified, and returns its data.
template <class Vector>
auto* ensure_size(Vector& vector, Index n) {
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

// In cycles, roughly. `per_query` is an optimistic estimate until a trial has measured it.
struct EngineCost {
  double build;
  double per_query;
  // The estimate is unlikely to hold, so the queries seen so far must already justify the build.
  bool speculative = false;
};

struct ScanLayout {
  const ScanKernels::Width* width;
  // Positions in the subspace's features, in the order in which they are packed.
  std::vector<Index> order;
  // The scan reads only these first words of each row, which bound its distance from below.
  Index n_leading_words;
};

// The scans worth trying. `force_bytes` includes bytes even where they are too coarse to be quick.
std::vector<ScanLayout> scan_layouts(const TrainingSet&, const SearchSpec&, bool force_bytes);

// The training set and the spec must outlive the engine.
std::unique_ptr<Engine> make_scan(const TrainingSet&, const SearchSpec&, const ScanLayout&);
EngineCost scan_cost(const TrainingSet&, const SearchSpec&, const ScanLayout&);

std::unique_ptr<Engine> make_tree(const TrainingSet&, const SearchSpec&);
EngineCost tree_cost(const TrainingSet&, const SearchSpec&);

}  // namespace eoc::neighbors
