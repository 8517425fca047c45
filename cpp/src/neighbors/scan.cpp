// Scans every row in integer arithmetic, and computes exact distances only where that leaves doubt.
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "eoc/parallel.hpp"
#include "neighbors/block_search.hpp"

namespace eoc::neighbors {
namespace {

double exact_cycles(Index n_features) { return 25 + 1.5 * n_features; }

// One batch of queries against one subspace.
class BatchScan {
 public:
  BatchScan(const TrainingSet& training, const SearchSpec& spec, const QuantizedSubspace& packed,
            const QueryBatch& batch, Scratch& scratch)
      : training_(training),
        spec_(spec),
        packed_(packed),
        batch_(batch),
        scratch_(scratch),
        found_(packed, spec.k, batch, scratch) {}

  double run(double budget) {
    cycles_ = found_.n_hits() * (packed_.scans_all_words() ? 10 : 16 + 2 * packed_.n_words);
    if (std::isfinite(budget)) scratch_.relative_distance = relative_distance();
    double polled = 0;
    for (Index q = 0; q < batch_.count && cycles_ <= budget; ++q) {
      resolve(q);
      if (cycles_ > polled + 1e7) polled = cycles_, poll_interrupt();
    }
    measure_waiting();
    return cycles_;
  }

 private:
  double relative_distance() const {
    double ratios[kTileQueries];
    const Index n = std::min(batch_.count, kTileQueries);
    for (Index q = 0; q < n; ++q) {
      // A typical row is about as far from the medians as the query, in another direction.
      double typical = 1;
      for (std::size_t f = 0; f < spec_.features.size(); ++f) {
        const double offset = batch_.columns[f][q] - training_.features[spec_.features[f]].median;
        typical += 2 * std::pow(offset * packed_.scale, 2);
      }
      const double norm = found_.squared_norm(q);
      ratios[q] = packed_.too_long(norm) ? 0.5 : (norm - 2.0 * found_.cutoff(q)) / typical;
    }
    std::nth_element(ratios, ratios + n / 2, ratios + n);
    return ratios[n / 2];
  }

  void resolve(Index q) {
    if (packed_.too_long(found_.squared_norm(q))) return compare_with_all(q);
    const BlockSearch::Hits hits = found_.hits_of(q);
    const auto outliers = outliers_near(q);
    const bool may_settle = packed_.by_class && !hits.are_rows && outliers.empty();
    if (may_settle && settle_by_blocks(q, hits.blocks)) return;

    const Index capacity = std::ssize(hits.blocks) * (hits.are_rows ? 1 : kBlockRows);
    const ScoredRows scored{ensure_size(scratch_.positions, capacity),
                            ensure_size(scratch_.scores, capacity + kBlockRows)};
    const Index n = open(q, hits, scored);
    cycles_ += 8 * n;
    Candidates list = scratch_.candidates(n + std::ssize(outliers));
    const bool may_skip = outliers.empty() && !spec_.ranked();
    const Index n_certain = shortlist(q, scored, n, may_skip, list);
    for (const auto& outlier : outliers) add_if_allowed(q, outlier.row, list);
    finish(q, list, n_certain);
  }

  // Lists the rows that reach the cutoff, and returns how many.
  Index open(Index q, BlockSearch::Hits hits, ScoredRows out) {
    const Index n_hits = std::ssize(hits.blocks);
    if (!hits.are_rows) {
      cycles_ += n_hits * (12 + 2 * packed_.n_words);
      return packed_.width.rescan(found_.rows(), hits.blocks.data(), n_hits, found_.queries(), q,
                                  found_.cutoff(q), out);
    }
    for (Index i = 0; i < n_hits; ++i) {
      out.positions[i] = hits.blocks[i].block;
      out.scores[i] = hits.blocks[i].score;
    }
    return n_hits;
  }

  double quantized_distance(Index q, double score) const {
    return std::sqrt(std::max(found_.squared_norm(q) - 2 * score, 0.0));
  }

  std::span<const QuantizedSubspace::Outlier> outliers_near(Index q) const {
    const auto& all = packed_.outliers;
    if (all.empty() || found_.cutoff(q) == kNoScore + 1) return all;
    const double reach =
        std::sqrt(found_.squared_norm(q)) + quantized_distance(q, found_.cutoff(q));
    return {all.begin(), std::ranges::find_if(all, [&](auto o) { return o.min_norm > reach; })};
  }

  bool settle_by_blocks(Index q, std::span<const BlockHit> blocks) {
    const ClassCode label = packed_.block_classes[blocks.front().block];
    bool settled = label != QuantizedSubspace::kMixedBlock;
    for (const BlockHit hit : blocks) settled &= packed_.block_classes[hit.block] == label;
    if (!settled) return false;
    scratch_.rows[q] = packed_.order[blocks.front().block * kBlockRows];
    scratch_.distances[q] = 0;
    return true;
  }

  // Lists the rows that may be neighbours. Those that certainly are come first, if `may_skip`;
  // returns how many do.
  Index shortlist(Index q, ScoredRows scored, Index n, bool may_skip, Candidates& list) const {
    double possible = kNoScore, certain = kNoScore;
    if (n > spec_.k && (may_skip || n > spec_.k + spec_.k / 4 + 3)) {
      const double norm = found_.squared_norm(q), margin = found_.margin(q);
      const double boundary = kernel_.split(scored.scores, n, spec_.k);
      const double outer = quantized_distance(q, boundary) + margin;
      const double inner = quantized_distance(q, boundary + 0.5) - margin;
      possible = (norm - outer * outer) / 2 - 0.5;
      certain = inner > 0 ? (norm - inner * inner) / 2 : INT32_MAX;
    }
    if (!may_skip) certain = INT32_MAX;
    const auto append_between = [&](double low, double high) {
      for (Index i = 0; i < n; ++i) {
        list.rows[list.count] = packed_.order[scored.positions[i]];
        list.count += (scored.scores[i] > low) & (scored.scores[i] <= high);
      }
    };
    if (may_skip) append_between(certain, INT32_MAX);
    const Index n_certain = list.count;
    append_between(possible, certain);
    return n_certain;
  }

  void add_if_allowed(Index q, std::int32_t row, Candidates& list) const {
    list.rows[list.count] = row;
    list.count += !batch_.row_groups || batch_.row_groups->by_row[row] != batch_.groups[q];
  }

  void compare_with_all(Index q) {
    Candidates list = scratch_.candidates(training_.size());
    for (std::int32_t row = 0; row < training_.rows.rows; ++row) {
      if (training_.is_usable(row)) add_if_allowed(q, row, list);
    }
    const double cycles = cycles_;
    finish(q, list, 0);
    // One such query in a trial is most likely chance, and would make the scan look slow.
    if (n_compared_++ == 0) cycles_ = cycles + (cycles_ - cycles) / 8;
  }

  void finish(Index q, Candidates list, Index n_certain) {
    const bool one_class =
        spec_.need != Need::rows && training_.have_one_class({list.rows, list.rows + list.count});
    if (one_class || (!spec_.ranked() && list.count == spec_.k)) n_certain = spec_.k;
    std::fill_n(list.distances, n_certain, 0.0);
    if (n_certain >= spec_.k) return scratch_.keep(list, q, spec_.k);
    // The doubtful rows are scattered over memory. They are asked for now, and measured only when
    // the next query has some of its own, by which time they have arrived.
    prefetch_rows(training_.rows, {list.rows + n_certain, list.rows + list.count}, spec_.features);
    measure_waiting();
    waiting_ = {q, list, n_certain};
    scratch_.set_candidates_aside();
    cycles_ += (list.count - n_certain) * exact_cycles(std::ssize(spec_.features));
  }

  void measure_waiting() {
    if (!waiting_) return;
    const auto [q, list, n_certain] = *std::exchange(waiting_, std::nullopt);
    const Candidates doubtful{list.distances + n_certain, list.rows + n_certain,
                              list.count - n_certain};
    const double* point = scratch_.point_of(batch_, q, std::ssize(spec_.features));
    exact_distances(training_.rows, {doubtful.rows, doubtful.rows + doubtful.count}, spec_.features,
                    point, doubtful.distances);
    nearest_.keep_nearest(doubtful, spec_.k - n_certain);
    scratch_.keep(list, q, spec_.k);
  }

  struct Waiting {
    Index query;
    Candidates list;
    Index n_certain;
  };

  const TrainingSet& training_;
  const SearchSpec& spec_;
  const QuantizedSubspace& packed_;
  const QueryBatch& batch_;
  Scratch& scratch_;
  BlockSearch found_;
  const CandidateFilterKernels& kernel_ = kernels<CandidateFilterKernels>();
  const NearestKernels& nearest_ = kernels<NearestKernels>();
  std::optional<Waiting> waiting_;
  double cycles_ = 0;
  Index n_compared_ = 0;
};

double sweep_cycles(const TrainingSet& training, const ScanKernels::Width& width, Index n_words) {
  // Keeping and reading the maxima costs about as much as two more words.
  return 100 + training.size() * (n_words + 2.0) * width.per_word / width.throughput;
}

class Scan final : public Engine {
 public:
  Scan(const TrainingSet& training, const SearchSpec& spec, const ScanLayout& layout)
      : training_(training), spec_(spec), packed_(training, spec, layout) {}

  Index bytes() const override { return 4 * std::ssize(packed_.biases) * (packed_.n_words + 1); }

  double search(const QueryBatch& batch, Scratch& scratch, double budget) const override {
    const double sweep =
        batch.count * sweep_cycles(training_, packed_.width, packed_.n_leading_words);
    return sweep + BatchScan(training_, spec_, packed_, batch, scratch).run(budget - sweep);
  }

 private:
  const TrainingSet& training_;
  const SearchSpec& spec_;
  QuantizedSubspace packed_;
};

}  // namespace

std::unique_ptr<Engine> make_scan(const TrainingSet& training, const SearchSpec& spec,
                                  const ScanLayout& layout) {
  return std::make_unique<Scan>(training, spec, layout);
}

EngineCost scan_cost(const TrainingSet& training, const SearchSpec& spec,
                     const ScanLayout& layout) {
  const auto& width = *layout.width;
  const Index n_features = std::ssize(spec.features);
  const double per_neighbor = 20 + 2 * ceil_div(n_features, width.per_word) +
                              (spec.ranked() ? exact_cycles(n_features) : 0);
  // Coarse rounding leaves many rows in doubt where distances crowd together, as with many
  // features.
  const double doubtful =
      width.precision == Precision::coarse ? std::exp(std::min(n_features / 22.0, 20.0)) : 1;
  return {training.size() * (20 + 3.0 * n_features),
          sweep_cycles(training, width, layout.n_leading_words) +
              1.2 * doubtful * spec.k * per_neighbor};
}

}  // namespace eoc::neighbors
