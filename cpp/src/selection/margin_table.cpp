#include "selection/margin_table.hpp"

#include <algorithm>
#include <cmath>

#include "eoc/parallel.hpp"
#include "eoc/scores.hpp"
#include "selection/counting_sort.hpp"

namespace eoc {
namespace {

// Keeps one unit of a margin above the tolerance for ties, in ensembles of up to a million.
constexpr double kMinRange = 0x1p-10;
// Less rounding than this is that of float64 itself, which the tolerance for ties absorbs.
constexpr double kNoRounding = kFullMargin * 0x1p-51;

constexpr std::int16_t kNoRival = -(1 << 14);

struct Contested {
  Index sample;
  const ClassCode* rivals;
  Index n_rivals;
  // The units in a margin of 1. Each sample uses the whole range, however unsure its members are.
  double scale;
};

// The samples that have rivals, those with the most first. `storage` owns the lists.
template <class Real>
std::vector<Contested> find_rivals(CubeView<const Real> cube, const ClassCode* y,
                                   std::vector<std::vector<ClassCode>>& storage) {
  const Index grain = ceil_div(1 << 17, cube.members * cube.classes);
  storage.resize(ceil_div(cube.samples, grain));
  std::vector<Contested> found(cube.samples);
  parallel_ranges(cube.samples, grain, [&](Index begin, Index end, int) {
    storage[begin / grain].resize((end - begin) * cube.classes);
    ClassCode* rivals = storage[begin / grain].data();
    std::vector<Real> highest(cube.classes, -1), lowest(cube.classes);
    for (Index sample = begin; sample < end; ++sample) {
      for (Index member = 0; member < cube.members; ++member) {
        const Real *p = cube.at(sample, member), right = p[y[sample]];
        for (Index c = 0; c < cube.classes; ++c) {
          highest[c] = std::max(highest[c], p[c] - right);
          lowest[c] = std::min(lowest[c], p[c] - right);
        }
      }
      Index n_rivals = 0;
      Real range = kMinRange;
      for (Index c = 0; c < cube.classes; ++c) {
        rivals[n_rivals] = static_cast<ClassCode>(c);
        n_rivals += (highest[c] >= -2 * kTieTolerance) & (c != y[sample]);
        range = std::max(range, std::max(highest[c], -lowest[c]));
        highest[c] = -1;
        lowest[c] = 0;
      }
      found[sample] = {sample, rivals, n_rivals, kFullMargin / double(range)};
      rivals += n_rivals;
    }
  });
  std::erase_if(found, [](const Contested& sample) { return sample.n_rivals == 0; });
  if (cube.classes > 2) sort_by_descending_key(found, &Contested::n_rivals);
  return found;
}

// The margins of each sample's rival of this rank. Returns the largest rounding error.
template <class Real>
double fill_tile(CubeView<const Real> cube, const ClassCode* y, std::span<const Contested> samples,
                 Index rank, TieBreaks tie_breaks, std::int16_t* tile, ClassCode* tile_rivals) {
  // Adding this and taking it away rounds to a whole number.
  constexpr double kWhole = 0x1.8p52;
  std::int16_t* empty = tile + cube.members * kMarginLanes;
  std::fill(tile, empty, 0);
  std::fill_n(empty, kMarginLanes, kNoRival);
  double rounding = 0;
  for (Index lane = 0; lane < std::ssize(samples) && rank < samples[lane].n_rivals; ++lane) {
    const auto [sample, rivals, n_rivals, scale] = samples[lane];
    const ClassCode rival = rivals[rank], truth = y[sample];
    tile_rivals[lane] = rival;
    empty[lane] = tie_breaks == TieBreaks::in_sums && rival < truth;
    for (Index member = 0; member < cube.members; ++member) {
      const Real* p = cube.at(sample, member);
      const double margin = (double(p[rival]) - p[truth]) * scale,
                   rounded = margin + kWhole - kWhole;
      tile[member * kMarginLanes + lane] = static_cast<std::int16_t>(rounded);
      rounding = std::max(rounding, std::abs(margin - rounded));
    }
  }
  return rounding;
}

}  // namespace

// One more unit is for the settling of ties, and one for their tolerance.
std::int16_t MarginTable::Block::tolerance(Index size) const {
  if (rounding <= kNoRounding) return 0;
  return static_cast<std::int16_t>(std::min(rounding * double(size) + 3, 32767.0));
}

MarginTable::MarginTable(ProbabilityView probabilities, const Truth& truth,
                         const FixedWeights& fixed_weights, TieBreaks tie_breaks) {
  std::vector<std::vector<ClassCode>> storage;
  const std::vector<Contested> contested = std::visit(
      [&](auto cube) { return find_rivals(cube, truth.y.data(), storage); }, probabilities);
  const Index n_samples = std::ssize(contested);
  const Index n_members = std::visit([](auto cube) { return cube.members; }, probabilities);
  Index n_tiles = 0;
  for (Index first = 0; first < n_samples; first += kMarginLanes) {
    blocks_.push_back({n_tiles, n_tiles + contested[first].n_rivals});
    n_tiles = blocks_.back().end_tile;
  }
  tiles_ = Table<std::int16_t>(n_tiles, (n_members + 1) * kMarginLanes, "The objective's table");
  rivals_.resize(n_tiles * kMarginLanes);
  samples_.reserve(n_samples);
  for (const Contested& each : contested) {
    samples_.push_back(each.sample);
    if (fixed_weights.data()) fixed_weights_.push_back(fixed_weights[each.sample]);
  }
  if (fixed_weights.data()) fixed_weights_.resize(round_up(n_samples, kMarginLanes));

  std::vector<double> roundings(n_tiles);
  parallel_ranges(n_tiles, 1024 / n_members, [&](Index begin, Index end, int) {
    for (Index tile = begin; tile < end; ++tile) {
      const auto block = std::ranges::upper_bound(blocks_, tile, {}, &Block::end_tile);
      const Index first = (block - blocks_.begin()) * kMarginLanes;
      const auto some =
          std::span(contested).subspan(first, std::min(kMarginLanes, n_samples - first));
      const auto fill = [&](auto cube) {
        return fill_tile(cube, truth.y.data(), some, tile - block->first_tile, tie_breaks,
                         tiles_.view().row(tile), &rivals_[tile * kMarginLanes]);
      };
      roundings[tile] = std::visit(fill, probabilities);
    }
  });
  for (Block& block : blocks_) {
    block.rounding =
        *std::max_element(roundings.begin() + block.first_tile, roundings.begin() + block.end_tile);
  }
}

}  // namespace eoc
