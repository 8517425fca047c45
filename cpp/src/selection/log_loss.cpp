// The log loss of the averaged probabilities. A member's row is its probability of the true class.
#include <cmath>
#include <numeric>

#include "selection/factories.hpp"
#include "selection/summed_objective.hpp"

namespace eoc {
namespace {

constexpr double kProbabilityFloor = 1e-15;

template <class Real>
class LogLoss final : public SummedObjective<Real> {
  using Query = typename SummedObjective<Real>::Query;

 public:
  LogLoss(CubeView<const Real> cube, const Truth& truth)
      : SummedObjective<Real>(cube.members, false), n_samples_(double(cube.samples)) {
    const MatrixView<Real> rows = this->allocate(ceil_div(cube.samples, kSumTile));
    parallel_ranges(this->n_tiles(), 1024 / cube.members, [&](Index begin, Index end, int) {
      for (Index tile = begin; tile < end; ++tile) {
        const Index first = tile * kSumTile;
        fill_tile(rows, tile, cube.samples - first, Real{1}, [&](Index member, Index i) {
          return cube.at(first + i, member)[truth.y[first + i]];
        });
      }
    });
    const double total = std::accumulate(truth.weights.begin(), truth.weights.end(), 0.0);
    for (const double weight : truth.weights) shares_.push_back(weight / total);
    if (!shares_.empty()) shares_.resize(this->n_tiles() * kSumTile);
  }

 private:
  void score_sums(std::span<const Query> queries, Index tiles_at_once,
                  std::span<double> losses) const override {
    const double* shares = shares_.empty() ? nullptr : shares_.data();
    const auto totals =
        this->sum_parts(queries, this->n_tiles(), tiles_at_once, shares ? 4 : 1,
                        [&](const Query& query, Index first, Index end) {
                          return this->kernel_.log_total(query.quick, query.sum, first, end,
                                                         kProbabilityFloor * query.size, shares);
                        });
    const auto n_padded = double(this->n_tiles() * kSumTile);
    double size = 1, log_size = 0;
    for (std::size_t q = 0; q < queries.size(); ++q) {
      if (queries[q].size != size) log_size = std::log(size = queries[q].size);
      losses[q] = shares ? log_size - totals[q] : (n_padded * log_size - totals[q]) / n_samples_;
    }
  }

  double n_samples_;
  Buffer<double> shares_;
};

}  // namespace

std::unique_ptr<Objective> make_log_loss(ProbabilityView probabilities, const Truth& truth) {
  return make_for_precision<LogLoss>(probabilities, truth);
}

}  // namespace eoc
