#include "kernels/few_classes.hpp"

#include "kernels/simd_votes.hpp"

namespace eoc {
namespace {

template <int classes>
void plurality_among(VoteView votes, const Index* listed, Index n, ClassCode* labels,
                     double* shares) {
  for (Index i = 0; i < n; ++i) {
    const Index r = listed != nullptr ? listed[i] : i;
    Index counts[classes] = {votes.cols};
    for (int c = 1; c < classes; ++c) counts[0] -= counts[c] = count_matches(votes, r, c);
    if (labels != nullptr) {
      Index winner = 0, most = counts[0];
      for (int c = 1; c < classes; ++c) {
        winner += (c - winner) * (counts[c] > most);
        most = max(most, counts[c]);
      }
      labels[r] = static_cast<ClassCode>(winner);
    } else {
      for (int c = 0; c < classes; ++c) shares[r * classes + c] = double(counts[c]) / votes.cols;
    }
  }
}

void plurality(VoteView votes, const Index* listed, Index n, Index classes, ClassCode* labels,
               double* shares) {
  if (classes == 1) plurality_among<1>(votes, listed, n, labels, shares);
  if (classes == 2) plurality_among<2>(votes, listed, n, labels, shares);
  if (classes == 3) plurality_among<3>(votes, listed, n, labels, shares);
  if (classes == 4) plurality_among<4>(votes, listed, n, labels, shares);
}

void count_confusions(VoteView votes, const ClassCode* target, CubeView<std::uint16_t> counts) {
  constexpr int lanes = kLanes<ClassCode>;
  for (Index r = 0; r < votes.rows; ++r) {
    const ClassCode* row = votes.row(r);
    const bool may_overrun = r * votes.cols + round_up(votes.cols, lanes) <= votes.size();
    for (ClassCode vote = 1; vote < counts.members; ++vote) {
      std::uint16_t* sums = counts.at(target[r], vote);
      if (may_overrun) {
        for (Index m = 0; m < votes.cols; m += lanes) {
          store(sums + m, load(sums + m) - Vec<ClassCode>(load(row + m) == vote));
        }
      } else {
        for (Index m = 0; m < votes.cols; ++m) sums[m] += row[m] == vote;
      }
    }
  }
}

}  // namespace

template <>
const FewClassKernels& compiled_kernels<FewClassKernels, kTarget>() {
  static constexpr FewClassKernels table{plurality, count_confusions};
  return table;
}

}  // namespace eoc
