#include "eoc/answers.hpp"

#include <algorithm>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"

namespace eoc {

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

void for_each_block(Index n_blocks, Index n_members, const Answers& answers,
                    const std::function<void(Index, Index, Index)>& task) {
  if (n_blocks == 0) return;
  const Index wanted = max_threads() == 1 ? 1 : ceil_div(4 * max_threads(), n_blocks);
  const Index shares = answers.sums_members() ? 1 : std::min(n_members, wanted);
  parallel_for(n_blocks * shares, [&](Index i, int) {
    const Index share = i / n_blocks;
    task(i % n_blocks, n_members * share / shares, n_members * (share + 1) / shares);
  });
}

}  // namespace eoc
