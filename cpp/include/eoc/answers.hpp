// Where a pool writes its members' votes or probabilities.
#pragma once

#include <functional>
#include <span>

#include "eoc/views.hpp"

namespace eoc {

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

  // The answer of a member that gives one class probability 1.
  void put_certain(Index query, Index member, ClassCode vote) const {
    if (form_ == Form::probabilities) {
      double* row = values_ + (query * n_members_ + member) * n_classes_;
      for (Index c = 0; c < n_classes_; ++c) row[c] = c == vote;
    } else {
      values_[query * n_classes_ + vote] += member_weights_[member];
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

// Runs task(block, first_member, end_member) so as to cover each block of queries with each member.
// Members are shared out too when blocks alone would leave threads idle.
void for_each_block(Index n_blocks, Index n_members, const Answers& answers,
                    const std::function<void(Index, Index, Index)>& task);

}  // namespace eoc
