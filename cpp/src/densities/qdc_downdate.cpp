// Removing rows x of weights w from a class of weight n and mean m leaves the weight
// n' = n - sum(w), the mean m - s / n' and the matrix A - R R^T. Here s = sum(w (x - m)), and the
// columns of R are each sqrt(w) (x - m) and then s / sqrt(n').
#include "densities/qdc_downdate.hpp"

#include <algorithm>
#include <cmath>

#include "densities/scatter.hpp"
#include "eoc/parallel.hpp"

namespace eoc::densities {
namespace {

bool same_point(const PoolLayout& layout, const FeatureView& first, Index a,
                const FeatureView& second, Index b) {
  return std::ranges::all_of(
      layout.features, [&](Index feature) { return first(a, feature) == second(b, feature); });
}

bool all_one_point(const QdcModel& model, const FeatureView& rows, std::span<const Index> queries,
                   std::span<const Index> positions) {
  const PoolLayout& layout = model.layout;
  const auto matches = [&](const FeatureView& others, Index row) {
    return same_point(layout, rows, queries[0], others, row);
  };
  return std::ranges::all_of(queries.subspan(1), [&](Index q) { return matches(rows, q); }) &&
         std::ranges::all_of(positions,
                             [&](Index p) { return matches(model.training_rows, layout.rows[p]); });
}

}  // namespace

// Corrects one Gaussian's scores for one loss after another.
class Downdates::Corrector {
 public:
  Corrector(const Gaussian& gaussian, const Index* columns, QueryTiles& tiles, double* scores)
      : gaussian_(gaussian), columns_(columns), tiles_(tiles), scores_(scores) {}

  bool refits(const Loss& loss) const {
    return gaussian_.triangular() && loss.points.cols() >= std::max<Index>(4, gaussian_.size() / 4);
  }

  void correct(const Loss& loss, double* distances) {
    const double left = gaussian_.weight() - loss.weight;
    if (loss.whole_class || !(left > 0)) {
      std::fill(scores_ + loss.begin, scores_ + loss.end, kImpossible);
    } else if (gaussian_.size() == 0) {
      std::fill(scores_ + loss.begin, scores_ + loss.end, line(left, 0).offset);
    } else if (loss.points.cols() == 0) {
      remove_own_point(loss, left, distances[loss.begin]);
    } else {
      poll_interrupt();
      if (factor_.size() == 0) factor_ = gaussian_.factor();
      refits(loss) ? refit(loss, left, distances) : remove_few(loss, left, distances);
    }
  }

 private:
  ScoreLine line(double left, double log_shrinkage) const {
    return ScoreLine::of(left, gaussian_.ridge(), gaussian_.size(),
                         gaussian_.log_determinant() + log_shrinkage);
  }

  // R has rank one and lies along the query, so Sherman-Morrison needs only its distance.
  void remove_own_point(const Loss& loss, double left, double distance) {
    const double stretch = gaussian_.weight() / left;
    const double shrinkage = std::max(1e-16, 1 - loss.weight * stretch * distance);
    const double score = line(left, std::log(shrinkage))(stretch * stretch * distance / shrinkage);
    std::fill(scores_ + loss.begin, scores_ + loss.end, score);
  }

  Matrix removed_directions(const Loss& loss, double left) const {
    const Index n_rows = loss.points.cols();
    Matrix removed = Matrix::Zero(gaussian_.size(), n_rows + 1);
    for (Index i = 0; i < n_rows; ++i) {
      const double root = std::sqrt(loss.weights[i]);
      for (Index j = 0; j < gaussian_.size(); ++j) {
        removed(j, i) = root * (loss.points(columns_[j], i) - gaussian_.mean()[j]);
      }
      removed.col(n_rows) += root / std::sqrt(left) * removed.col(i);
    }
    return removed;
  }

  // A^-1 points.
  Matrix solved(Matrix points) const {
    if (gaussian_.triangular()) {
      solve_lower(factor_, points);
      solve_transposed(factor_, points);
    } else {
      for (Index i = 0; i < points.cols(); ++i) {
        const Vector projected = factor_ * points.col(i);
        points.col(i).noalias() -= factor_.transpose() * projected;
      }
      points /= gaussian_.ridge();
    }
    return points;
  }

  // Woodbury: (A - R R^T)^-1 = A^-1 + A^-1 R (I - R^T A^-1 R)^-1 R^T A^-1.
  void remove_few(const Loss& loss, double left, const double* distances) {
    const Matrix removed = removed_directions(loss, left);
    const Matrix directions = solved(removed);
    const Index last = removed.cols() - 1;
    Matrix core = -removed.transpose().lazyProduct(directions);
    const Vector shift = -core.col(last) / std::sqrt(left);
    core.diagonal().array() += 1;
    const ScoreLine score = line(left, factorize(core));

    Vector deviation(gaussian_.size());
    Matrix along(last + 1, 1);
    for (Index q = loss.begin; q < loss.end; ++q) {
      for (Index j = 0; j < deviation.size(); ++j) {
        deviation[j] = tiles_.value(q, columns_[j]) - gaussian_.mean()[j];
      }
      along.col(0) = directions.transpose().lazyProduct(deviation);
      const double from_new_mean = distances[q] + (2 * along(last) + shift[last]) / std::sqrt(left);
      along.col(0) += shift;
      solve_lower(core, along);
      scores_[q] = score(from_new_mean + along.squaredNorm());
    }
  }

  void refit(const Loss& loss, double left, double* distances) {
    if (matrix_.size() == 0) matrix_ = scatter_of(factor_);
    const Matrix removed = removed_directions(loss, left);
    const Vector mean = gaussian_.mean() - removed.col(removed.cols() - 1) / std::sqrt(left);
    const Gaussian rest =
        Gaussian::from_matrix(mean, matrix_ - scatter_of(removed), left, gaussian_.ridge());
    tiles_.measure(rest, columns_, loss.begin, loss.end, distances);
    std::transform(distances + loss.begin, distances + loss.end, scores_ + loss.begin,
                   rest.score());
  }

  const Gaussian& gaussian_;
  const Index* columns_;
  QueryTiles& tiles_;
  double* scores_;
  Matrix factor_;
  Matrix matrix_;
};

Downdates::Downdates(const QdcModel& model, const Queries& queries, std::span<const Index> chosen,
                     const Buckets& positions_by_group)
    : model_(model) {
  if (queries.groups.empty()) return;
  const PoolLayout& layout = model.layout;
  losses_by_class_.resize(layout.n_classes);
  for (Index begin = 0, end = 0; begin < std::ssize(chosen); begin = end) {
    const auto group = queries.groups[chosen[begin]];
    while (end < std::ssize(chosen) && queries.groups[chosen[end]] == group) ++end;
    for (auto rest = positions_by_group[group]; !rest.empty();) {
      const Index c = layout.codes[rest[0]];
      const Index count = std::ranges::lower_bound(rest, layout.class_starts[c + 1]) - rest.begin();
      const auto lost = rest.first(count);
      rest = rest.subspan(count);

      Loss loss{begin, end, 0, count == layout.class_size(c), {}, {}};
      for (const Index p : lost) loss.weight += layout.weights[p];
      if (!loss.whole_class &&
          !all_one_point(model, queries.rows, chosen.subspan(begin, end - begin), lost)) {
        loss.points.resize(layout.n_columns(), count);
        loss.weights.resize(count);
        for (Index i = 0; i < count; ++i) {
          model.standardize(model.training_rows, layout.rows[lost[i]], loss.points.col(i).data());
          loss.weights[i] = layout.weights[lost[i]];
        }
      }
      losses_by_class_[c].push_back(std::move(loss));
    }
  }
}

void Downdates::apply(Index member, Index c, QueryTiles& tiles, double* distances,
                      double* scores) const {
  if (losses_by_class_.empty()) return;
  Corrector corrector(model_.gaussian(member, c), model_.members[member].columns.data(), tiles,
                      scores);
  // Refits come last, since they overwrite the distances of whole tiles.
  for (const bool refitting : {false, true}) {
    for (const Loss& loss : losses_by_class_[c]) {
      if (corrector.refits(loss) == refitting) corrector.correct(loss, distances);
    }
  }
}

}  // namespace eoc::densities
