#include <algorithm>
#include <map>
#include <numeric>

#include "reference/definitions.hpp"

namespace eoc::reference {
namespace {

// What one pair of members says about each query.
Table<double> pair_scores(const Labelled<ClassCode>& training, const Table<ClassCode>& queries,
                          Index first, Index second) {
  const Index n_classes = training.n_classes;
  std::map<std::pair<Index, Index>, std::vector<double>> cells;
  for (Index r = 0; r < training.table.rows; ++r) {
    if (training.weight(r) == 0) continue;
    auto& counts = cells[{training.table(r, first), training.table(r, second)}];
    counts.resize(n_classes);
    counts[training.y[r]] += training.weight(r);
  }
  Table<double> scores(queries.rows, n_classes);
  for (Index q = 0; q < queries.rows; ++q) {
    const auto cell = cells.find({queries(q, first), queries(q, second)});
    if (cell != cells.end()) {
      std::ranges::copy(cell->second, &scores(q, 0));
    } else {
      scores(q, queries(q, first)) += 1;
      scores(q, queries(q, second)) += 1;
    }
  }
  return scores;
}

void keep_leaders(Table<double>& scores) {
  for (Index q = 0; q < scores.rows; ++q) {
    const std::span row(&scores(q, 0), scores.cols);
    const double best = std::ranges::max(row);
    for (double& score : row) score = score == best;
  }
}

}  // namespace

Table<double> majority_vote(const Table<ClassCode>& votes, Index n_classes) {
  Table<double> scores(votes.rows, n_classes);
  for (Index r = 0; r < votes.rows; ++r) {
    for (Index m = 0; m < votes.cols; ++m) scores(r, votes(r, m)) += 1;
  }
  normalize(scores, n_classes);
  return scores;
}

Table<double> pairwise_confusion(const Labelled<ClassCode>& training,
                                 const Table<ClassCode>& queries, bool majority) {
  Table<double> totals(queries.rows, training.n_classes);
  for (Index first = 0; first < queries.cols; ++first) {
    for (Index second = first + 1; second < queries.cols; ++second) {
      Table<double> scores = pair_scores(training, queries, first, second);
      if (majority) keep_leaders(scores);
      normalize(scores, training.n_classes);
      std::ranges::transform(totals.values, scores.values, totals.values.begin(), std::plus{});
    }
  }
  normalize(totals, training.n_classes);
  return totals;
}

}  // namespace eoc::reference
