#include "eoc/fusion/vote_table.hpp"

#include <algorithm>
#include <cmath>

#include "eoc/buffer.hpp"
#include "eoc/checks.hpp"
#include "fusion/cell_store.hpp"
#include "kernels/votes.hpp"

namespace eoc::fusion {
namespace {

// Labels the rows on which at least needed[c] members vote for a class c; returns the others.
std::vector<Index> label_agreed_rows(VoteView votes, std::span<const Index> needed,
                                     ClassCode* labels) {
  const auto& kernel = kernels<VoteKernels>();
  const Index grain = ceil_div(1 << 17, votes.cols + 16);
  std::vector<std::vector<Index>> parts(ceil_div(votes.rows, grain));
  parallel_ranges(votes.rows, grain, [&](Index begin, Index end, int) {
    std::vector<Index> open(end - begin);
    const Index n_open = kernel.label_agreed({votes.row(begin), end - begin, votes.cols},
                                             needed.data(), labels + begin, open.data());
    parts[begin / grain].assign(open.begin(), open.begin() + n_open);
  });
  std::vector<Index> open;
  for (Index part = 0; part < std::ssize(parts); ++part) {
    for (const Index row : parts[part]) open.push_back(part * grain + row);
  }
  return open;
}

}  // namespace

VoteTable::VoteTable(const TableRecipe& recipe)
    : layout_(recipe.layout), scale_(recipe.scale), bias_(recipe.bias) {
  require(bias_.empty() || std::ssize(bias_) == layout_.classes, "Expected one bias per class.");
  store_ = make_store(recipe);
  bias_.resize(padded_width(layout_.classes));
}

void VoteTable::predict(VoteView votes, Decisions out) const {
  require_votes(votes, layout_.members, layout_.classes);
  out.require_shape(votes.rows, layout_.classes);
  const auto decide = [&](auto row_at, Decisions into) {
    score(into.rows, row_at, [&](Index first, auto scores) { into.write(first, scores, scale_); });
  };
  // Working out the agreement that decides costs as much as scoring one row for each class.
  if (out.labels == nullptr || votes.rows < 8 * layout_.classes + 64) {
    return decide([&](Index i) { return votes.row(i); }, out);
  }
  const auto open = label_agreed_rows(votes, decisive_agreement(), out.labels);
  std::vector<ClassCode> labels(open.size());
  decide([&](Index i) { return votes.row(open[i]); },
         {std::ssize(open), out.classes, labels.data()});
  for (std::size_t i = 0; i < open.size(); ++i) out.labels[open[i]] = labels[i];
}

template <class RowAt, class Take>
void VoteTable::score(Index n_rows, RowAt row_at, Take take) const {
  const Index width = std::ssize(bias_);
  std::vector<Buffer<double>> sums(max_threads());
  parallel_ranges(n_rows, rows_per_block(n_rows, layout_), [&](Index begin, Index end, int thread) {
    std::vector<const ClassCode*> rows(end - begin);
    sums[thread].resize(rows.size() * width);
    const MatrixView<double> scores{sums[thread].data(), end - begin, width};
    for (Index i = begin; i < end; ++i) rows[i - begin] = row_at(i);
    fill_rows(scores, bias_);
    store_->add_values(rows, scores);
    take(begin, scores);
  });
}

// For each class, how many members must vote for it so that it wins whatever the others say. A
// tuple with a dissenter can cut the lead that a unanimous vote has by twice the values' spread.
std::vector<Index> VoteTable::decisive_agreement() const {
  const Index classes = layout_.classes;
  const Index members = layout_.members;
  std::vector<ClassCode> unanimous(classes * members);
  for (Index c = 0; c < classes; ++c) std::fill_n(&unanimous[c * members], members, c);
  std::vector<Index> needed(classes, members + 1);
  const auto find_needed = [&](Index c, const double* scores) {
    double rival = -HUGE_VAL;
    for (Index k = 0; k < classes; ++k) rival = std::max(rival, k == c ? rival : scores[k]);
    const double rounding = 1e-8 * (1 + std::abs(scores[c]) + store_->spread() * layout_.tuples);
    const auto wins = [&](Index agreeing) {
      const double touched = layout_.tuples - layout_.tuples_among(agreeing);
      return scores[c] - rival > 2 * store_->spread() * touched + rounding;
    };
    while (needed[c] > 1 && wins(needed[c] - 1)) --needed[c];
  };
  score(
      classes, [&](Index c) { return &unanimous[c * members]; },
      [&](Index first, MatrixView<const double> scores) {
        for (Index i = 0; i < scores.rows; ++i) find_needed(first + i, scores.row(i));
      });
  return needed;
}

}  // namespace eoc::fusion
