// What the pools of density classifiers read and write.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "eoc/views.hpp"

namespace eoc::densities {

using Subspace = std::vector<Index>;

// A weight counts as that many copies of its row. No weights means one of each.
struct TrainingSet {
  FeatureView rows;
  std::span<const ClassCode> codes;
  std::span<const double> weights;
  Index n_classes = 0;
};

// Where groups are given, each query is answered without the training rows of its group. Groups
// are numbered from 0 and below the number of training rows.
struct Queries {
  FeatureView rows;
  std::span<const std::int32_t> groups = {};
  std::span<const std::int32_t> training_groups = {};
};

// Receives the members' answers in one of three forms.
class Answers {
 public:
  static Answers votes(MatrixView<ClassCode> votes);
  static Answers probabilities(CubeView<double> probabilities);
  // Sets `totals` to the weighted sum of the members' probabilities.
  static Answers summed(MatrixView<double> totals, std::span<const double> member_weights);

  void require_shape(Index n_queries, Index n_members, Index n_classes) const;
  bool wants_votes() const { return form_ == Form::votes; }
  bool sums_members() const { return form_ == Form::summed; }

  void put_vote(Index query, Index member, ClassCode vote) const {
    votes_[query * n_members_ + member] = vote;
  }

  // Class c's probability is values[c * stride]. A sum needs each query's members in order.
  void put_probabilities(Index query, Index member, const double* values, Index stride) const {
    if (form_ == Form::probabilities) {
      double* row = values_ + (query * n_members_ + member) * n_classes_;
      for (Index c = 0; c < n_classes_; ++c) row[c] = values[c * stride];
    } else {
      double* row = values_ + query * n_classes_;
      const double weight = member_weights_[member];
      for (Index c = 0; c < n_classes_; ++c) row[c] += weight * values[c * stride];
    }
  }

 private:
  enum class Form { votes, probabilities, summed };

  Answers(Form form, Index n_queries, Index n_members, Index n_classes)
      : form_(form), n_queries_(n_queries), n_members_(n_members), n_classes_(n_classes) {}

  Form form_;
  Index n_queries_;
  Index n_members_;
  Index n_classes_;
  ClassCode* votes_ = nullptr;
  double* values_ = nullptr;
  const double* member_weights_ = nullptr;
};

}  // namespace eoc::densities
