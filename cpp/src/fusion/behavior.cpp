#include "eoc/fusion/behavior.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <ranges>

#include "eoc/checks.hpp"
#include "eoc/grouped.hpp"
#include "eoc/parallel.hpp"
#include "eoc/scores.hpp"
#include "fusion/row_index.hpp"

namespace eoc::fusion {
namespace {

constexpr Index kLookAhead = 16;
constexpr ClassCode kUndecided = kMaxClasses;

Index rows_per_task(VoteView votes) { return ceil_div(1 << 16, votes.cols + 16); }

// Followed by kLookAhead zeros.
std::vector<std::uint32_t> hash_rows(VoteView votes) {
  std::vector<std::uint32_t> hashes(votes.rows + kLookAhead);
  parallel_ranges(votes.rows, rows_per_task(votes), [&](Index begin, Index end, int) {
    for (Index r = begin; r < end; ++r) hashes[r] = hash_row(votes.row(r), votes.cols);
  });
  return hashes;
}

// Each row's cell, numbered in order of first appearance.
std::vector<std::uint32_t> number_cells(VoteView votes, std::vector<std::int64_t>& first_rows) {
  std::vector<std::uint32_t> cells = hash_rows(votes);
  RowIndex index(votes);
  index.reserve(std::min<Index>(votes.rows, 1 << 15));
  first_rows.reserve(std::min<Index>(votes.rows, 1 << 15));
  for (Index r = 0; r < votes.rows; ++r) {
    index.prefetch(cells[r + kLookAhead]);
    const Index first = index.insert(r, cells[r]);
    cells[r] = first == r ? static_cast<std::uint32_t>(first_rows.size()) : cells[first];
    if (first == r) first_rows.push_back(r);
    if (r % 65536 == 65535) poll_interrupt();
  }
  cells.resize(votes.rows);
  return cells;
}

// Whether the 95% Wilson intervals of two classes' shares of a cell lie apart.
bool clearly_leads(double first, double second, double total) {
  constexpr double z = 1.959963984540054;
  const auto reach = [&](double count) {
    return z * std::sqrt(count * (1 - count / total) + z * z / 4);
  };
  return first - second > z * z && first - reach(first) > second + reach(second);
}

ClassCode cell_leader(const BehaviorView& cells, Index cell, bool cautious) {
  double first = 0, second = 0, total = 0;
  ClassCode leader = kUndecided;
  for (Index i = cells.starts[cell]; i < cells.starts[cell + 1]; ++i) {
    const double weight = cells.weights[i];
    if (weight > first) leader = cells.labels[i];
    second = std::max(second, std::min(first, weight));
    first = std::max(first, weight);
    total += weight;
  }
  const bool leads =
      cautious ? clearly_leads(first, second, total) : second < first * (1 - kTieTolerance);
  return leads ? leader : kUndecided;
}

void check(const BehaviorView& cells) {
  const Index n_cells = cells.combinations.rows;
  require_target(cells.labels, cells.weights, std::ssize(cells.weights), cells.classes);
  require(cells.combinations.cols >= 1 && n_cells <= std::numeric_limits<std::int32_t>::max() &&
              std::ssize(cells.starts) == n_cells + 1 && cells.starts.front() == 0 &&
              cells.starts.back() == std::ssize(cells.labels) &&
              std::ranges::is_sorted(cells.starts),
          "Each combination of votes needs its own range of the class counts.");
}

}  // namespace

BehaviorCounts count_behaviors(TrainingVotes training) {
  training.check();
  BehaviorCounts counts;
  const auto cells = number_cells(training.votes, counts.first_rows);
  const Index n_cells = std::ssize(counts.first_rows);
  std::vector<std::uint32_t> starts, rows(cells.size());
  const auto cell_of = [&](std::uint32_t row) { return cells[row]; };
  sort_by_key(std::views::iota(0U, std::uint32_t(cells.size())), n_cells, cell_of, starts,
              rows.data());

  std::vector<Index> place(training.classes, -1);
  counts.starts.reserve(n_cells + 1);
  counts.labels.reserve(n_cells);
  counts.weights.reserve(n_cells);
  counts.starts.push_back(0);
  for (Index cell = 0, i = 0; cell < n_cells; ++cell) {
    for (; i < starts[cell + 1]; ++i) {
      const ClassCode label = training.target[rows[i]];
      if (place[label] < counts.starts.back()) {
        place[label] = std::ssize(counts.labels);
        counts.labels.push_back(label);
        counts.weights.push_back(0);
      }
      counts.weights[place[label]] += training.weight(rows[i]);
      if (i % 65536 == 65535) poll_interrupt();
    }
    counts.starts.push_back(std::ssize(counts.labels));
  }
  return counts;
}

BehaviorSpace::BehaviorSpace(BehaviorView cells, bool cautious) : cells_(cells) {
  check(cells_);
  const VoteView votes = cells_.combinations;
  leaders_.resize(votes.rows);
  std::vector<std::uint32_t> hashes(votes.rows + kLookAhead);
  parallel_ranges(votes.rows, rows_per_task(votes), [&](Index begin, Index end, int) {
    for (Index cell = begin; cell < end; ++cell) {
      leaders_[cell] = cell_leader(cells_, cell, cautious);
      if (leaders_[cell] != kUndecided) hashes[cell] = hash_row(votes.row(cell), votes.cols);
    }
  });
  const auto index = std::make_shared<RowIndex>(votes);
  index->reserve(votes.rows - std::ranges::count(leaders_, kUndecided));
  for (Index cell = 0; cell < votes.rows; ++cell) {
    index->prefetch(hashes[cell + kLookAhead]);
    if (leaders_[cell] != kUndecided) index->insert(cell, hashes[cell]);
    if (cell % 65536 == 65535) poll_interrupt();
  }
  index_ = index;
}

void BehaviorSpace::write_cell(Index cell, Index row, Decisions out) const {
  if (out.labels != nullptr) {
    out.labels[row] = leaders_[cell];
    return;
  }
  const Index begin = cells_.starts[cell];
  const auto weights = cells_.weights.subspan(begin, cells_.starts[cell + 1] - begin);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  double* probabilities = out.probabilities + row * out.classes;
  std::fill_n(probabilities, out.classes, 0.0);
  const ClassCode* label = &cells_.labels[begin];
  for (const double weight : weights) probabilities[*label++] = weight / total;
}

void BehaviorSpace::overrule(VoteView votes, Decisions out) const {
  require_votes(votes, cells_.combinations.cols, cells_.classes);
  out.require_shape(votes.rows, cells_.classes);
  parallel_ranges(votes.rows, rows_per_task(votes), [&](Index begin, Index end, int) {
    const auto hashes = hash_rows({votes.row(begin), end - begin, votes.cols});
    for (Index r = begin; r < end; ++r) {
      index_->prefetch(hashes[r - begin + kLookAhead]);
      const Index cell = index_->find(votes.row(r), hashes[r - begin]);
      if (cell != RowIndex::kAbsent) write_cell(cell, r, out);
    }
  });
}

}  // namespace eoc::fusion
