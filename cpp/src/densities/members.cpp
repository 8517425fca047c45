#include "eoc/densities/members.hpp"

#include <algorithm>

#include "eoc/checks.hpp"

namespace eoc::densities {

Answers Answers::votes(MatrixView<ClassCode> votes) {
  Answers answers(Form::votes, votes.rows, votes.cols, 0);
  answers.votes_ = votes.data;
  return answers;
}

Answers Answers::probabilities(CubeView<double> probabilities) {
  Answers answers(Form::probabilities, probabilities.samples, probabilities.members,
                  probabilities.classes);
  answers.values_ = probabilities.data;
  return answers;
}

Answers Answers::summed(MatrixView<double> totals, std::span<const double> member_weights) {
  std::fill_n(totals.data, totals.size(), 0.0);
  Answers answers(Form::summed, totals.rows, std::ssize(member_weights), totals.cols);
  answers.values_ = totals.data;
  answers.member_weights_ = member_weights.data();
  return answers;
}

void Answers::require_shape(Index n_queries, Index n_members, Index n_classes) const {
  require(n_queries_ == n_queries && n_members_ == n_members &&
              (wants_votes() || n_classes_ == n_classes),
          "The answers need room for ", n_queries, " queries, ", n_members, " members and ",
          n_classes, " classes.");
}

}  // namespace eoc::densities
