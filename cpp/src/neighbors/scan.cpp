// Scans every row in integer arithmetic, and computes exact distances only where that leaves doubt.
//
// Quantising moves the query by e and a row by at most E, so by the triangle inequality it moves
// their distance by at most e + E. If k rows are within quantised distance r, no row beyond
// r + 2 (e + E) can be among the k nearest. That 2 (e + E) is the query's margin.
//
// Where some features vary much more than the rest, the scan may read those alone. Their part of
// a distance is a lower bound on it, and r comes from scoring the most promising block in full.
#include <algorithm>
#include <cmath>

#include "eoc/parallel.hpp"
#include "neighbors/quantized_rows.hpp"

namespace eoc::neighbors {
namespace {

// Covers float64 rounding, in the quantisation and in the exact distances themselves.
constexpr double kRoundingSlack = 1e-3;
// Rows are scanned in chunks that stay in the level 2 cache for the whole batch of queries.
constexpr Index kChunkBytes = 384 * 1024;
constexpr Index kMostChunkBlocks = 384;

double exact_cycles(Index n_features) { return 25 + 1.5 * n_features; }

// One batch of queries against one subspace.
class BatchScan {
 public:
  BatchScan(const TrainingSet& training, const SearchSpec& spec, const QuantizedSubspace& packed,
            const ScanKernels& kernel, const QueryBatch& batch, Scratch& scratch)
      : training_(training),
        spec_(spec),
        packed_(packed),
        kernel_(kernel),
        batch_(batch),
        scratch_(scratch),
        padded_(round_up(batch.count, kTileQueries)),
        capacity_(std::min(packed.n_blocks(), 16 * spec.k + 200)),
        rows_{packed.words.data(), packed.biases.data(), nullptr, packed.n_words, packed.n_words},
        queries_{room(scratch.words, padded_ * packed.n_words), batch.groups, batch.count} {
    if (const RowGroups* groups = batch.row_groups) {
      rows_.groups = (packed.by_class ? groups->by_class : groups->interleaved).data();
    }
  }

  double run(double budget) {
    quantize_queries();
    find_blocks();
    double polled = 0;
    for (Index q = 0; q < batch_.count && cycles_ <= budget; ++q) {
      resolve(q);
      if (cycles_ > polled + 1e7) polled = cycles_, poll_interrupt();
    }
    return cycles_;
  }

 private:
  void quantize_queries() {
    double* margins = room(scratch_.margins, padded_);
    auto& columns = scratch_.packed_columns;
    columns.clear();
    for (const Index position : packed_.feature_order) columns.push_back(batch_.columns[position]);
    double* unused = room(scratch_.sums, padded_);
    packed_.quantize(columns.data(), padded_, packed_.width.query_offset,
                     {scratch_.words.data(), room(scratch_.squared_norms, padded_), margins, unused,
                      room(scratch_.leading_norms, padded_), unused});
    for (Index q = 0; q < padded_; ++q) {
      const double error = std::sqrt(margins[q]) + packed_.largest_error;
      margins[q] = 2 * error * (1 + kRoundingSlack) + kRoundingSlack;
    }
  }

  // Lists, for each query, the blocks that may hold one of its neighbours.
  void find_blocks() {
    const Index n_blocks = packed_.n_blocks();
    const Index chunk =
        std::clamp<Index>(kChunkBytes / (4 * kBlockRows * packed_.n_words), 8, kMostChunkBlocks);
    const Index n_leaders = std::min(n_blocks, spec_.k == 1 ? 1 : 8 + 3 * spec_.k);
    std::fill_n(room(scratch_.leaders, padded_ * n_leaders), padded_ * n_leaders, kNoScore);
    std::fill_n(room(scratch_.hit_counts, padded_), padded_, 0);
    room(scratch_.cutoffs, padded_);
    room(scratch_.hits, padded_ * capacity_);
    PackedRows scanned = rows_;
    scanned.n_scanned = packed_.n_leading_words;
    if (!packed_.scans_all_words()) scanned.biases = packed_.leading_biases.data();
    for (Index first = 0, next_update = 0; first < n_blocks; first += chunk) {
      const Index size = std::min(chunk, n_blocks - first);
      const ScoreTable maxima{room(scratch_.maxima, size * kTileQueries), size, kTileQueries};
      const bool update = first >= next_update || first + size == n_blocks;
      if (update) next_update = spec_.k == 1 ? 0 : first * 3 / 2;
      for (Index q = 0; q < batch_.count; q += kTileQueries) {
        const PackedQueries tile{queries_.words + q * packed_.n_words,
                                 rows_.groups ? queries_.groups + q : nullptr,
                                 std::min(kTileQueries, batch_.count - q)};
        const ScoreTable leaders{&scratch_.leaders[q * n_leaders], n_leaders, kTileQueries};
        packed_.width.scan(scanned, first, tile, maxima);
        if (packed_.scans_all_words()) {
          kernel_.fold(maxima, first, leaders);
        } else {
          open_best_blocks(maxima, first, q, tile.count);
        }
        if (update) update_cutoffs(leaders, q);
        kernel_.collect(maxima, first, &scratch_.cutoffs[q],
                        {&scratch_.hits[q * capacity_], &scratch_.hit_counts[q], capacity_});
      }
      if (first > 0) poll_interrupt();
    }
  }

  // With one neighbour a query has one leader: the best full score so far.
  void open_best_blocks(ScoreTable maxima, Index first_block, Index first, Index count) {
    std::int32_t blocks[kTileQueries];
    kernel_.best_blocks(maxima, first_block, blocks);
    for (Index q = first; q < first + count; ++q) {
      BlockHit hit{blocks[q - first], 0};
      scratch_.leaders[q] = std::max(scratch_.leaders[q], rescore(q, {&hit, 1}));
    }
  }

  std::int32_t rescore(Index q, std::span<BlockHit> hits) {
    cycles_ += std::ssize(hits) * (16 + 2 * packed_.n_words);
    return packed_.width.rescore(rows_, hits.data(), std::ssize(hits), queries_, q);
  }

  // Cutoffs are on the leading words' scores, until resolve turns them into full ones.
  void update_cutoffs(ScoreTable leaders, Index first) {
    std::int32_t* cutoffs = &scratch_.cutoffs[first];
    kernel_.kth_leader(leaders, spec_.k, cutoffs);
    kernel_.loosen(&scratch_.squared_norms[first], &scratch_.leading_norms[first],
                   &scratch_.margins[first], kTileQueries, cutoffs);
    for (Index q = first; q < first + kTileQueries; ++q) {
      if (q >= batch_.count || packed_.too_long(scratch_.squared_norms[q])) {
        scratch_.cutoffs[q] = INT32_MAX;
      }
    }
  }

  void resolve(Index q) {
    if (packed_.too_long(scratch_.squared_norms[q])) return compare_with_all(q);
    const bool may_settle = packed_.by_class && packed_.outliers.empty();
    std::span<BlockHit> blocks = blocks_of(q);
    if (may_settle && settle_by_blocks(q, blocks)) return;
    if (!packed_.scans_all_words()) {
      const double* norm = &scratch_.squared_norms[q];
      scratch_.cutoffs[q] = rescore(q, blocks);
      kernel_.loosen(norm, norm, &scratch_.margins[q], 1, &scratch_.cutoffs[q]);
    }
    blocks = still_reaching(blocks, scratch_.cutoffs[q]);
    const auto outliers = outliers_near(q);
    if (packed_.by_class && outliers.empty() && settle_by_blocks(q, blocks)) return;

    const Index most = std::ssize(blocks) * kBlockRows;
    const ScoredRows scored{room(scratch_.positions, most),
                            room(scratch_.scores, most + kBlockRows)};
    const Index n = packed_.width.rescan(rows_, blocks.data(), std::ssize(blocks), queries_, q,
                                         scratch_.cutoffs[q], scored);
    cycles_ += std::ssize(blocks) * (12 + 2 * packed_.n_words) + 8 * n;

    Candidates list = scratch_.candidates(n + std::ssize(outliers));
    const bool may_skip = outliers.empty() && !spec_.ranked;
    const Index n_certain = shortlist(q, scored, n, may_skip, list);
    for (const auto& outlier : outliers) add_if_allowed(q, outlier.row, list);
    finish(q, list, n_certain);
  }

  std::span<BlockHit> blocks_of(Index q) {
    const Index count = scratch_.hit_counts[q];
    if (count <= capacity_) return std::span(&scratch_.hits[q * capacity_], count);
    const std::span every(room(scratch_.every_block, packed_.n_blocks()), packed_.n_blocks());
    for (std::int32_t b = 0; b < packed_.n_blocks(); ++b) every[b] = {b, INT32_MAX};
    return every;
  }

  // Hits may have been listed under a lower cutoff than the final one.
  static std::span<BlockHit> still_reaching(std::span<BlockHit> hits, std::int32_t cutoff) {
    std::size_t kept = 0;
    for (const BlockHit hit : hits) {
      hits[kept] = hit;
      kept += hit.score >= cutoff;
    }
    return hits.first(kept);
  }

  double quantized_distance(Index q, double score) const {
    return std::sqrt(std::max(scratch_.squared_norms[q] - 2 * score, 0.0));
  }

  std::span<const QuantizedSubspace::Outlier> outliers_near(Index q) const {
    const auto& all = packed_.outliers;
    if (all.empty() || scratch_.cutoffs[q] == kNoScore + 1) return all;
    const double reach =
        std::sqrt(scratch_.squared_norms[q]) + quantized_distance(q, scratch_.cutoffs[q]);
    return {all.begin(), std::ranges::find_if(all, [&](auto o) { return o.least_norm > reach; })};
  }

  bool settle_by_blocks(Index q, std::span<const BlockHit> blocks) {
    if (blocks.empty()) return false;
    // Blocks are in class order, so the first and the last tell.
    const ClassCode label = packed_.block_classes[blocks.front().block];
    if (label == QuantizedSubspace::kMixedBlock ||
        label != packed_.block_classes[blocks.back().block]) {
      return false;
    }
    scratch_.rows[q] = packed_.order[blocks.front().block * kBlockRows];
    scratch_.distances[q] = 0;
    return true;
  }

  // Lists the rows that may be neighbours. Those that certainly are come first, if `may_skip`;
  // returns how many do.
  Index shortlist(Index q, ScoredRows scored, Index n, bool may_skip, Candidates& list) const {
    double possible = kNoScore, certain = kNoScore;
    if (n > spec_.k && (may_skip || n > spec_.k + spec_.k / 4 + 3)) {
      const double norm = scratch_.squared_norms[q], margin = scratch_.margins[q];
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
    for (const auto row : training_.interleaved) add_if_allowed(q, row, list);
    finish(q, list, 0);
  }

  void finish(Index q, Candidates list, Index n_certain) {
    const ClassCode first_label = training_.labels[list.rows[0]];
    const bool one_class = std::all_of(list.rows, list.rows + list.count, [&](std::int64_t row) {
      return training_.labels[row] == first_label;
    });
    if (one_class || (!spec_.ranked && list.count == spec_.k)) n_certain = spec_.k;
    std::fill_n(list.distances, n_certain, 0.0);
    if (n_certain < spec_.k) {
      const Index n_features = std::ssize(spec_.features);
      const Candidates doubtful{list.distances + n_certain, list.rows + n_certain,
                                list.count - n_certain};
      exact_distances(training_.rows, {doubtful.rows, doubtful.rows + doubtful.count},
                      spec_.features, scratch_.point_of(batch_, q, n_features), doubtful.distances);
      nearest_.keep_nearest(doubtful, spec_.k - n_certain);
      cycles_ += doubtful.count * exact_cycles(n_features);
    }
    scratch_.keep(list, q, spec_.k);
  }

  const TrainingSet& training_;
  const SearchSpec& spec_;
  const QuantizedSubspace& packed_;
  const ScanKernels& kernel_;
  const NearestKernels& nearest_ = kernels<NearestKernels>();
  const QueryBatch& batch_;
  Scratch& scratch_;
  Index padded_;
  Index capacity_;
  PackedRows rows_;
  PackedQueries queries_;
  double cycles_ = 0;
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
    return sweep + BatchScan(training_, spec_, packed_, kernels<ScanKernels>(), batch, scratch)
                       .run(budget - sweep);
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
  const double per_neighbor =
      20 + 2 * ceil_div(n_features, width.per_word) + (spec.ranked ? exact_cycles(n_features) : 0);
  return {training.size() * (20 + 3.0 * n_features),
          sweep_cycles(training, width, layout.n_leading_words) + 1.2 * spec.k * per_neighbor};
}

}  // namespace eoc::neighbors
