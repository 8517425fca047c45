// The error and the balanced error of the averaged probabilities. A rival of a sample is a class
// that some member prefers to the true one; a member's row holds each rival's lead over the truth.
#include "selection/counting_sort.hpp"
#include "selection/factories.hpp"
#include "selection/summed_objective.hpp"

namespace eoc {
namespace {

// A tie within rounding goes to the first class. This is added to each lead, or taken from it.
constexpr double kHandicap = 0x1p-41;

// Adding this and taking it away rounds a lead to a multiple of 2^-42. Sums of up to a thousand are
// then exact, whether they are reached by adding members or by removing them.
constexpr double kGrid = 0x1.8p10;

struct Contested {
  Index sample;
  std::span<const ClassCode> rivals;
};

// The samples that have rivals, those with the most first. `storage` owns the lists.
template <class Real>
std::vector<Contested> find_rivals(CubeView<const Real> cube, const ClassCode* y,
                                   std::vector<std::vector<ClassCode>>& storage) {
  const Index grain = ceil_div(1 << 17, cube.members * cube.classes);
  storage.resize(ceil_div(cube.samples, grain));
  std::vector<Contested> found(cube.samples);
  parallel_ranges(cube.samples, grain, [&](Index begin, Index end, int) {
    std::vector<ClassCode>& rivals = storage[begin / grain];
    rivals.reserve((end - begin) * cube.classes);
    std::vector<Real> leads(cube.classes);
    for (Index sample = begin; sample < end; ++sample) {
      std::ranges::fill(leads, Real{-1});
      for (Index member = 0; member < cube.members; ++member) {
        const Real* p = cube.at(sample, member);
        const Real bar = p[y[sample]] - Real(2 * kHandicap);
        for (Index c = 0; c < cube.classes; ++c) leads[c] = std::max(leads[c], p[c] - bar);
      }
      const std::size_t start = rivals.size();
      for (Index c = 0; c < cube.classes; ++c) {
        if (leads[c] >= 0 && c != y[sample]) rivals.push_back(static_cast<ClassCode>(c));
      }
      found[sample] = {sample, std::span(rivals).subspan(start)};
    }
  });
  std::erase_if(found, [](const Contested& sample) { return sample.rivals.empty(); });
  if (cube.classes > 2) {
    sort_by_descending_key(found, [](const Contested& c) { return std::ssize(c.rivals); });
  }
  return found;
}

template <class Real>
class AverageError final : public SummedObjective<double> {
 public:
  AverageError(CubeView<const Real> cube, const Truth& truth)
      : SummedObjective(cube.members, false) {
    std::vector<std::vector<ClassCode>> storage;
    const std::vector<Contested> samples = find_rivals(cube, truth.y.data(), storage);
    for (Index first = 0; first < std::ssize(samples); first += kSumTile) {
      starts_.push_back(starts_.back() + std::ssize(samples[first].rivals));
    }
    const MatrixView<double> rows = allocate(starts_.back());
    parallel_ranges(n_tiles(), 1024 / cube.members, [&](Index begin, Index end, int) {
      for (Index contest = begin; contest < end; ++contest) {
        const Index tile = std::ranges::upper_bound(starts_, contest) - starts_.begin() - 1;
        fill_contest(rows, contest, cube, truth, std::span(samples).subspan(tile * kSumTile),
                     contest - starts_[tile]);
      }
    });
    const SampleMasses masses(truth);
    total_ = double(masses.total());
    if (masses.data() == nullptr) return;
    for (const Contested& contested : samples) masses_.push_back(masses[contested.sample]);
    masses_.resize(round_up(std::ssize(samples), kSumTile));
  }

 private:
  // The leads of the rival of this rank, for a tile of samples.
  static void fill_contest(MatrixView<double> rows, Index contest, CubeView<const Real> cube,
                           const Truth& truth, std::span<const Contested> samples, Index rank) {
    const Real *rival[kSumTile], *right[kSumTile];
    double handicap[kSumTile];
    Index n = 0;
    for (; n < std::min(kSumTile, std::ssize(samples)) && rank < std::ssize(samples[n].rivals);
         ++n) {
      const auto [sample, rivals] = samples[n];
      rival[n] = cube.at(sample) + rivals[rank];
      right[n] = cube.at(sample) + truth.y[sample];
      handicap[n] = rivals[rank] < truth.y[sample] ? kHandicap : -kHandicap;
    }
    fill_tile(rows, contest, n, 0.0, [&](Index member, Index i) {
      const double lead = double(rival[i][member * cube.classes]) - right[i][member * cube.classes];
      return lead + kGrid - kGrid + handicap[i];
    });
  }

  void score_sums(std::span<const Query> queries, Index tiles_at_once,
                  std::span<double> losses) const override {
    const ContestTiles tiles{starts_.data(), masses_.empty() ? nullptr : masses_.data()};
    const Index n_sample_tiles = std::ssize(starts_) - 1;
    const Index depth = n_sample_tiles ? ceil_div(n_tiles(), n_sample_tiles) : 1;
    const auto lost = sum_parts(queries, n_sample_tiles, ceil_div(tiles_at_once, depth),
                                double(depth), [&](const Query& query, Index first, Index end) {
                                  return kernel_.lost_mass(query.quick, first, end, tiles);
                                });
    std::ranges::transform(lost, losses.begin(),
                           [&](std::int64_t mass) { return double(mass) / total_; });
  }

  std::vector<Index> starts_{0};
  Buffer<std::int64_t> masses_;
  double total_;
};

}  // namespace

std::unique_ptr<Objective> make_error(ProbabilityView probabilities, const Truth& truth) {
  return make_for_precision<AverageError>(probabilities, truth);
}

std::unique_ptr<Objective> make_balanced_error(ProbabilityView probabilities, const Truth& truth) {
  std::vector<double> weights(truth.weights.begin(), truth.weights.end());
  weights.resize(truth.y.size(), 1);
  std::vector<double> class_weights(truth.n_classes);
  for (std::size_t i = 0; i < weights.size(); ++i) class_weights[truth.y[i]] += weights[i];
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] > 0) weights[i] /= class_weights[truth.y[i]];
  }
  return make_error(probabilities, {truth.y, truth.n_classes, weights});
}

}  // namespace eoc
