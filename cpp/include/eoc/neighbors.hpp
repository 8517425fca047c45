// Nearest neighbours, and classifiers that vote by them. The neighbours are those of brute force in
// float64: differences squared and added by ascending feature, ordered by (distance, training row).
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "eoc/views.hpp"

namespace eoc {

struct NeighborMember {
  std::vector<Index> features;  // ascending
  Index k = 1;
  bool distance_weighted = false;
};

// A query may not use the training rows of its own group. Empty spans leave nothing out.
struct LeftOutGroups {
  std::span<const std::int32_t> training;
  std::span<const std::int32_t> queries;
};

// For tests: searches made from now on use "tree", "short_scan" or "byte_scan" where the
// instruction set has it, or choose for themselves again after "auto".
void use_neighbor_engine(std::string_view name);

// The k nearest rows in all features. All methods may be called from several threads at once.
class NeighborSearch {
 public:
  // `rows` must outlive the search.
  NeighborSearch(FeatureView rows, Index k);
  ~NeighborSearch();

  Index k() const;
  // The name of the engine that answered the last call.
  std::string last_engine() const;

  // Each query's neighbours and their Euclidean distances, nearest first.
  void find(FeatureView queries, LeftOutGroups left_out, MatrixView<std::int64_t> rows,
            MatrixView<double> distances) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Members with the same features share one search. Search structures are built on first use.
// All methods may be called from several threads at once.
class NeighborPool {
 public:
  // `rows` must outlive the pool. `weights` may be empty; a row of weight 0 is never a neighbour.
  NeighborPool(FeatureView rows, std::span<const ClassCode> labels, std::span<const double> weights,
               Index n_classes, std::vector<NeighborMember> members);
  ~NeighborPool();

  Index n_members() const;
  Index n_classes() const;
  // For each distinct subspace, the name of the engine that answered the last call.
  std::vector<std::string> last_engines() const;

  void vote(FeatureView queries, LeftOutGroups left_out, MatrixView<ClassCode> votes) const;

  // For float and double.
  template <class Real>
  void probabilities(FeatureView queries, LeftOutGroups left_out, CubeView<Real> out) const;

  // The weighted mean of the members' probabilities, without storing them.
  void mean_probabilities(FeatureView queries, LeftOutGroups left_out,
                          std::span<const double> member_weights, MatrixView<double> out) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace eoc
