// The log loss of the averaged probabilities. A member's row is its probability of the true class.
#include <cmath>
#include <numeric>

#include "eoc/selection/custom.hpp"
#include "selection/factories.hpp"
#include "selection/subset_differences.hpp"
#include "selection/summed_objective.hpp"

namespace eoc {
namespace {

constexpr double kProbabilityFloor = 1e-15;
// How much of a row to take at once where no other query reads it.
constexpr Index kStreamedTiles = 20;

template <class Real>
class LogLoss final : public SummedObjective<Real> {
  using Query = typename SummedObjective<Real>::Query;

 public:
  LogLoss(CubeView<const Real> cube, const Truth& truth, double floor)
      : SummedObjective<Real>(cube.members, false),
        floor_(floor),
        n_samples_(double(cube.samples)) {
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
    for (const double weight : truth.weights) row_weights_.push_back(weight / total);
    if (!row_weights_.empty()) row_weights_.resize(this->n_tiles() * kSumTile);
  }

  void score(SubsetBatch batch, std::span<double> losses) override {
    const MemberLists whole(batch);
    const SubsetDifferences differences(batch);
    Buffer<double> typical(this->n_tiles() * kSumTile);
    this->write(this->sum_of(nullptr, differences.typical_members()), typical);
    const std::vector<Query> queries = this->queries_of(whole, batch.rows);
    std::vector<Query> quick = queries;
    for (Index r = 0; r < batch.rows; ++r) {
      const auto [added, removed] = differences[r];
      if (added.size() + removed.size() + 2 < whole[r].size())
        quick[r].sum = this->sum_of(typical.data(), added, removed);
    }
    // The subsets share rows, so a part of every row should stay in the cache.
    const Index tiles_at_once = std::clamp<Index>(512 / this->n_members(), 1, 16);
    set_losses(queries, log_totals(queries, quick, tiles_at_once), losses);
  }

 private:
  void score_sums(std::span<const Query> queries, std::span<double> losses) const override {
    set_losses(queries, log_totals(queries, queries, kStreamedTiles), losses);
  }

  // `quick` has the same sums from fewer rows. The ranges of tiles do not depend on the threads, so
  // neither does the rounding.
  std::vector<double> log_totals(std::span<const Query> queries, std::span<const Query> quick,
                                 Index tiles_at_once) const {
    const double* row_weights = row_weights_.empty() ? nullptr : row_weights_.data();
    const Index n_tiles = this->n_tiles(), n_queries = std::ssize(queries);
    const Index range = round_up(ceil_div(n_tiles, 64), tiles_at_once);
    const Index n_ranges = ceil_div(n_tiles, range);
    const Index work =
        range * (row_weights ? 4 : 1) * (quick[0].sum.n_added + quick[0].sum.n_removed + 1);
    const Index group = std::clamp<Index>(4096 / work, std::min<Index>(32, n_queries), n_queries);
    const Index n_groups = ceil_div(n_queries, group), n_parts = n_ranges * n_groups;
    const Index grain = work * n_ranges * n_queries > 32768 ? 1 : n_parts;
    std::vector<double> totals(n_ranges * n_queries);
    parallel_ranges(n_parts, grain, [&](Index first_part, Index end_part, int) {
      for (Index part = first_part; part < end_part; ++part) {
        const Index r = part / n_groups, first_query = part % n_groups * group;
        const Index end = std::min(n_tiles, (r + 1) * range);
        // Apart from `totals`, where neighbouring parts share cache lines.
        std::vector<double> sums(std::min(group, n_queries - first_query));
        for (Index first = r * range; first < end; first += tiles_at_once) {
          if (first > r * range) poll_interrupt();
          for (Index q = first_query; q < first_query + std::ssize(sums); ++q) {
            sums[q - first_query] += this->kernel_.log_total(quick[q].sum, queries[q].sum, first,
                                                             std::min(end, first + tiles_at_once),
                                                             floor_ * queries[q].size, row_weights);
          }
        }
        std::ranges::copy(sums, &totals[r * n_queries + first_query]);
      }
    });
    for (Index r = 1; r < n_ranges; ++r) {
      for (Index q = 0; q < n_queries; ++q) totals[q] += totals[r * n_queries + q];
    }
    totals.resize(n_queries);
    return totals;
  }

  void set_losses(std::span<const Query> queries, std::span<const double> totals,
                  std::span<double> losses) const {
    const auto n_padded = double(this->n_tiles() * kSumTile);
    double size = 1, log_size = 0;
    for (std::size_t q = 0; q < queries.size(); ++q) {
      if (queries[q].size != size) log_size = std::log(size = queries[q].size);
      losses[q] = row_weights_.empty() ? (n_padded * log_size - totals[q]) / n_samples_
                                       : log_size - totals[q];
    }
  }

  double floor_, n_samples_;
  Buffer<double> row_weights_;
};

}  // namespace

std::unique_ptr<Objective> make_log_loss(ProbabilityView probabilities, const Truth& truth) {
  return make_for_precision<LogLoss>(probabilities, truth, kProbabilityFloor);
}

std::unique_ptr<Objective> make_clipped_log_loss(ProbabilityView probabilities, const Truth& truth,
                                                 double floor) {
  check_probabilities(probabilities, truth);
  require(floor >= 1e-18 && floor < 1, "The floor must be between 1e-18 and 1; got ", floor, ".");
  return make_for_precision<LogLoss>(probabilities, truth, floor);
}

}  // namespace eoc
