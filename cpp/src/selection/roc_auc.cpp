// The area under the ROC curve of the averaged probabilities: that of the second class if there are
// two, and otherwise the mean over the classes that occur of one against the rest. A member's row
// holds its probabilities, class after class.
#include <bit>
#include <cmath>

#include "selection/factories.hpp"
#include "selection/summed_objective.hpp"

namespace eoc {
namespace {

struct Scored {
  double score;
  // Negated for the samples of other classes.
  double mass;
};

// Drops the last bits, so that sums that differ by rounding alone tie.
double rounded(double score) {
  return std::bit_cast<double>((std::bit_cast<std::uint64_t>(score) + 0x200) &
                               ~std::uint64_t{0x3ff});
}

// The mass of the pairs in which the positive sample scores higher; a tie counts half. It deals the
// samples into buckets by score, and looks further only into buckets that hold both kinds.
class PairCounter {
 public:
  double count(std::span<Scored> items, std::size_t depth = 0) {
    if (items.size() <= 12) return compare_all(items);
    double low = items[0].score, high = low;
    for (const Scored& item : items) {
      low = std::min(low, item.score);
      high = std::max(high, item.score);
    }
    // Below the top, positions follow the bits: that parts scores however close or small they are.
    const auto place = [&, by_bits = depth > 0 || high < 1e-200](double score) {
      return by_bits ? double(std::bit_cast<std::int64_t>(score) - std::bit_cast<std::int64_t>(low))
                     : score - low;
    };
    if (low == high) {
      Bucket all;
      for (const Scored& item : items) all.add(item);
      return all.positive * all.negative / 2;
    }
    const double scale = double(items.size()) / place(high);
    return count_by_bucket(items, depth, [&](double score) { return Index(place(score) * scale); });
  }

 private:
  struct Bucket {
    double positive = 0, negative = 0;
    Index next = 0;

    void add(const Scored& item) {
      const double size = std::abs(item.mass);
      positive += (size + item.mass) / 2;
      negative += (size - item.mass) / 2;
      ++next;
    }
  };

  struct Level {
    std::vector<Bucket> buckets;
    std::vector<Scored> mixed;
    std::vector<Index> starts;
  };

  static double compare_all(std::span<const Scored> items) {
    double wins = 0;
    for (std::size_t i = 1; i < items.size(); ++i) {
      for (const Scored& other : items.first(i)) {
        const double product = items[i].mass * other.mass;
        const int order = (items[i].score > other.score) - (items[i].score < other.score);
        wins += (std::abs(product) - product) * (1 + order * std::copysign(1.0, items[i].mass));
      }
    }
    return wins / 4;
  }

  template <class BucketOf>
  double count_by_bucket(std::span<Scored> items, std::size_t depth, BucketOf bucket_of) {
    auto& [buckets, mixed, starts] = levels_[depth];
    const Index n = std::ssize(items);
    buckets.assign(n + 1, {});
    mixed.resize(std::max<Index>(std::ssize(mixed), 2 * n));
    starts.resize(std::max<Index>(std::ssize(starts), n + 2));
    for (const Scored& item : items) buckets[bucket_of(item.score)].add(item);
    double wins = 0, below = 0;
    Index n_mixed = 0, end = 0;
    for (Bucket& bucket : buckets) {
      wins += bucket.positive * below;
      below += bucket.negative;
      const Index is_mixed = (bucket.positive > 0) & (bucket.negative > 0), size = bucket.next;
      // The other buckets' samples go to the spare half.
      bucket.next = n + (end - n) * is_mixed;
      starts[n_mixed] = end;
      n_mixed += is_mixed;
      end += size * is_mixed;
    }
    starts[n_mixed] = end;
    for (const Scored& item : items) mixed[buckets[bucket_of(item.score)].next++] = item;
    for (Index b = 0; b < n_mixed; ++b) {
      wins += count(std::span(mixed).subspan(starts[b], starts[b + 1] - starts[b]), depth + 1);
    }
    return wins;
  }

  // Each level below the top settles more than 3 of a score's 64 bits.
  Level levels_[24];
};

template <class Real>
class RocAuc final : public SummedObjective<Real> {
  using Query = typename SummedObjective<Real>::Query;

 public:
  RocAuc(CubeView<const Real> cube, const Truth& truth)
      : SummedObjective<Real>(cube.members, true),
        y_(truth.y),
        masses_(truth),
        class_masses_(cube.classes),
        class_tiles_(ceil_div(cube.samples, kSumTile)) {
    for (Index i = 0; i < cube.samples; ++i) class_masses_[y_[i]] += masses_[i];
    for (Index c = 0; c < cube.classes; ++c) {
      if (class_masses_[c] > 0) classes_.push_back(c);
    }
    require(classes_.size() >= 2,
            "ROC AUC needs samples of at least two classes; y has one class.");
    if (cube.classes == 2) classes_ = {1};
    const Index n_classes = std::ssize(classes_);
    const MatrixView<Real> rows = this->allocate(n_classes * class_tiles_);
    parallel_ranges(this->n_tiles(), ceil_div(256, cube.members), [&](Index begin, Index end, int) {
      for (Index task = begin; task < end; ++task) {
        const Index tile = task / n_classes, k = task % n_classes, first = tile * kSumTile;
        fill_tile(rows, k * class_tiles_ + tile, cube.samples - first, Real{0},
                  [&](Index member, Index i) { return cube.at(first + i, member)[classes_[k]]; });
      }
    });
  }

 private:
  struct Scratch {
    Buffer<double> sums;
    std::vector<Scored> items;
    PairCounter counter;
  };

  void score_sums(std::span<const Query> queries, Index, std::span<double> losses) const override {
    const Index n_queries = std::ssize(queries), n_classes = std::ssize(classes_);
    scratch_.resize(max_threads());
    std::vector<double> areas(n_classes * n_queries);
    parallel_ranges(std::ssize(areas), 32 / class_tiles_, [&](Index begin, Index end, int thread) {
      for (Index i = begin; i < end; ++i) {
        areas[i] = area(queries[i % n_queries], i / n_queries, scratch_[thread]);
      }
    });
    std::ranges::fill(losses, 0);
    for (Index i = 0; i < std::ssize(areas); ++i) losses[i % n_queries] -= areas[i];
    for (double& loss : losses) loss /= double(n_classes);
  }

  double area(const Query& query, Index k, Scratch& scratch) const {
    scratch.sums.resize(class_tiles_ * kSumTile);
    scratch.items.resize(y_.size());
    this->kernel_.write(query.sum, k * class_tiles_, (k + 1) * class_tiles_, scratch.sums.data());
    for (Index i = 0; i < std::ssize(y_); ++i) {
      const Index sign = 2 * (y_[i] == classes_[k]) - 1;
      scratch.items[i] = {rounded(scratch.sums[i]), double(sign * masses_[i])};
    }
    const std::int64_t positive = class_masses_[classes_[k]];
    return scratch.counter.count(scratch.items) /
           (double(positive) * double(masses_.total() - positive));
  }

  std::span<const ClassCode> y_;
  SampleMasses masses_;
  std::vector<std::int64_t> class_masses_;
  std::vector<Index> classes_;
  Index class_tiles_;
  mutable std::vector<Scratch> scratch_;
};

}  // namespace

std::unique_ptr<Objective> make_roc_auc(ProbabilityView probabilities, const Truth& truth) {
  return make_for_precision<RocAuc>(probabilities, truth);
}

}  // namespace eoc
