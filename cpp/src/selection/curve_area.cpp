// The area under the ROC curve of the mean probabilities, and their average precision: that of the
// second class if there are two, and otherwise the mean over the classes that occur of one against
// the rest. A member's row holds its probabilities, class after class, with the samples ordered by
// their true class.
#include <numeric>

#include "selection/counting_sort.hpp"
#include "selection/factories.hpp"
#include "selection/rank_counter.hpp"
#include "selection/summed_objective.hpp"

namespace eoc {
namespace {

enum class Curve { roc, precision_recall };

template <class Real>
class CurveArea final : public SummedObjective<Real> {
  using Query = typename SummedObjective<Real>::Query;

 public:
  CurveArea(CubeView<const Real> cube, const Truth& truth, Curve curve)
      : SummedObjective<Real>(cube.members, true), curve_(curve) {
    const FixedWeights fixed_weights(truth);
    std::vector<Index> samples;
    for (Index i = 0; i < cube.samples; ++i) {
      if (fixed_weights[i] > 0) samples.push_back(i);
    }
    sort_by_descending_key(samples, [&](Index i) { return truth.y[i]; });
    for (Index k = 0; k < std::ssize(samples); ++k) {
      const ClassCode label = truth.y[samples[k]];
      if (classes_.empty() || classes_.back().label != label) classes_.push_back({label, k, k, 0});
      ++classes_.back().end;
      classes_.back().weight += double(fixed_weights[samples[k]]);
      fixed_weights_.push_back(double(fixed_weights[samples[k]]));
    }
    require(classes_.size() >= 2, curve == Curve::roc ? "ROC AUC" : "Average precision",
            " needs samples of at least two classes; y has one class.");
    if (cube.classes == 2) classes_.pop_back();
    total_ = double(fixed_weights.total());
    class_tiles_ = ceil_div(std::ssize(samples), kSumTile);
    fill_rows(cube, samples);
  }

 private:
  struct Class {
    ClassCode label;
    // Its samples' positions.
    Index begin, end;
    double weight;
  };

  struct Scratch {
    Buffer<double> sums;
    RankCounter counter;
  };

  void fill_rows(CubeView<const Real> cube, std::span<const Index> samples) {
    const Index n_classes = std::ssize(classes_);
    const MatrixView<Real> rows = this->allocate(n_classes * class_tiles_);
    parallel_ranges(
        this->n_tiles(), ceil_div(1024, cube.members), [&](Index begin, Index end, int) {
          for (Index task = begin; task < end; ++task) {
            const Index tile = task / n_classes, k = task % n_classes;
            const auto some = samples.subspan(tile * kSumTile);
            fill_tile(
                rows, k * class_tiles_ + tile, std::ssize(some), Real{0},
                [&](Index member, Index i) { return cube.at(some[i], member)[classes_[k].label]; });
          }
        });
  }

  void score_sums(std::span<const Query> queries, std::span<double> losses) const override {
    const Index n_queries = std::ssize(queries), n_classes = std::ssize(classes_);
    scratch_.resize(max_threads());
    std::vector<double> areas(n_classes * n_queries);
    parallel_ranges(std::ssize(areas), 1024 / (class_tiles_ * (8 + queries[0].sum.n_added / 8)),
                    [&](Index begin, Index end, int thread) {
                      for (Index i = begin; i < end; ++i) {
                        areas[i] = area(queries[i % n_queries], i / n_queries, scratch_[thread]);
                      }
                    });
    std::ranges::fill(losses, 0);
    for (Index i = 0; i < std::ssize(areas); ++i) losses[i % n_queries] -= areas[i];
    for (double& loss : losses) loss /= double(n_classes);
  }

  double area(const Query& query, Index k, Scratch& scratch) const {
    auto& [sums, counter] = scratch;
    sums.resize(class_tiles_ * kSumTile);
    const Index first = k * std::ssize(sums);
    this->kernel_.write(query.sum, first, first + std::ssize(fixed_weights_), sums.data());
    const auto part = [&](Index begin, Index end) {
      return ScoredSamples{scratch.sums.data() + begin, fixed_weights_.data() + begin, end - begin};
    };
    const Class& positive = classes_[k];
    counter.set_positives(part(positive.begin, positive.end));
    const ScoredSamples before = part(0, positive.begin);
    const ScoredSamples after = part(positive.end, std::ssize(fixed_weights_));
    if (curve_ == Curve::precision_recall) return counter.average_precision({before, after});
    const double wins = counter.wins_over(before) + counter.wins_over(after);
    return wins / (positive.weight * (total_ - positive.weight));
  }

  Curve curve_;
  std::vector<Class> classes_;
  std::vector<double> fixed_weights_;
  double total_;
  Index class_tiles_;
  mutable std::vector<Scratch> scratch_;
};

}  // namespace

std::unique_ptr<Objective> make_roc_auc(ProbabilityView probabilities, const Truth& truth) {
  return make_for_precision<CurveArea>(probabilities, truth, Curve::roc);
}

std::unique_ptr<Objective> make_average_precision(ProbabilityView probabilities,
                                                  const Truth& truth) {
  return make_for_precision<CurveArea>(probabilities, truth, Curve::precision_recall);
}

}  // namespace eoc
