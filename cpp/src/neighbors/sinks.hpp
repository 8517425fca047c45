// Where members' votes go. Each thread has its own copy of a sink, and brackets each batch of
// queries with begin and end.
#pragma once

#include <mutex>

#include "neighbors/vote_counter.hpp"

namespace eoc::neighbors {

struct VoteSink {
  MatrixView<ClassCode> votes;

  void begin(Index, Index) {}
  void put(Index query, Index member, SparseProbabilities p) { votes(query, member) = p.winner(); }
  void end() {}
};

template <class Real>
struct ProbabilitySink {
  CubeView<Real> probabilities;

  void begin(Index, Index) {}
  void put(Index query, Index member, SparseProbabilities p) {
    Real* row = probabilities.at(query, member);
    std::fill_n(row, probabilities.classes, Real{0});
    for (std::size_t i = 0; i < p.classes.size(); ++i) {
      row[p.classes[i]] = static_cast<Real>(p.values[i]);
    }
  }
  void end() {}
};

// Sums in fixed point, so that the order in which members finish cannot change the result.
struct MeanSink {
  static constexpr double kOne = 0x1p62;

  std::span<const double> weights;  // summing to kOne
  MatrixView<std::int64_t> totals;
  std::mutex* mutex;
  std::vector<std::int64_t> batch = {};
  Index first = 0;

  void begin(Index first_query, Index count) {
    first = first_query;
    batch.assign(count * totals.cols, 0);
  }
  void put(Index query, Index member, SparseProbabilities p) {
    std::int64_t* row = &batch[(query - first) * totals.cols];
    for (std::size_t i = 0; i < p.classes.size(); ++i) {
      row[p.classes[i]] += static_cast<std::int64_t>(p.values[i] * weights[member]);
    }
  }
  void end() {
    const std::lock_guard lock(*mutex);
    std::int64_t* out = totals.row(first);
    for (const std::int64_t value : batch) *out++ += value;
  }
};

}  // namespace eoc::neighbors
