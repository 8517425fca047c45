#include <algorithm>

#include "reference/definitions.hpp"

namespace eoc::reference {
namespace {

double squared_distance(const Table<double>& first, Index a, const Table<double>& second, Index b,
                        std::span<const Index> features) {
  double total = 0;
  for (const Index j : features)
    total += (first(a, j) - second(b, j)) * (first(a, j) - second(b, j));
  return total;
}

// Of the rows that `keep` accepts.
struct Moments {
  template <class Keep>
  Moments(const Labelled<double>& points, std::span<const Index> features, Keep keep)
      : size(std::ssize(features)), mean(size), scatter(size, size) {
    const auto for_each_row = [&](auto visit) {
      for (Index r = 0; r < points.table.rows; ++r) {
        if (keep(r)) visit(r, points.weight(r));
      }
    };
    for_each_row([&](Index, double w) { weight += w; });
    for_each_row([&](Index r, double w) {
      for (Index i = 0; i < size; ++i) mean[i] += w * points.table(r, features[i]) / weight;
    });
    for_each_row([&](Index r, double w) {
      for (Index i = 0; i < size; ++i) {
        for (Index j = 0; j < size; ++j) {
          scatter(i, j) += w * (points.table(r, features[i]) - mean[i]) *
                           (points.table(r, features[j]) - mean[j]);
        }
      }
    });
  }

  Index size;
  double weight = 0;
  std::vector<double> mean;
  Table<double> scatter;
};

// By Gaussian elimination, whose pivots give both the determinant and the distance.
double log_density(Table<double> covariance, std::vector<double> deviation) {
  double total = 0;
  for (Index k = 0; k < covariance.rows; ++k) {
    total -= (std::log(covariance(k, k)) + deviation[k] * deviation[k] / covariance(k, k)) / 2;
    for (Index i = k + 1; i < covariance.rows; ++i) {
      const double factor = covariance(i, k) / covariance(k, k);
      deviation[i] -= factor * deviation[k];
      for (Index j = k; j < covariance.rows; ++j) covariance(i, j) -= factor * covariance(k, j);
    }
  }
  return total;
}

}  // namespace

Table<double> neighbors(const Labelled<double>& training, const Table<double>& queries,
                        const std::vector<NeighborMember>& members, bool leave_out) {
  Table<double> scores(queries.rows, std::ssize(members) * training.n_classes);
  for (Index q = 0; q < queries.rows; ++q) {
    for (Index m = 0; m < std::ssize(members); ++m) {
      std::vector<std::pair<double, Index>> ranked;
      for (Index r = 0; r < training.table.rows; ++r) {
        if (leave_out && r == q) continue;
        ranked.emplace_back(squared_distance(queries, q, training.table, r, members[m].features),
                            r);
      }
      std::ranges::partial_sort(ranked, ranked.begin() + members[m].k);
      for (const auto& [distance, row] : std::span(ranked).first(members[m].k)) {
        const double nearness = ranked[0].first == 0 ? distance == 0 : 1 / std::sqrt(distance);
        scores(q, m * training.n_classes + training.y[row]) +=
            members[m].distance_weighted ? nearness : 1;
      }
    }
  }
  normalize(scores, training.n_classes);
  return scores;
}

Table<double> parzen(const Labelled<double>& training, const Table<double>& queries,
                     std::span<const Index> features, double bandwidth) {
  Table<double> scores(queries.rows, training.n_classes);
  for (Index q = 0; q < queries.rows; ++q) {
    std::vector<double> distances(training.table.rows, HUGE_VAL);
    for (Index r = 0; r < training.table.rows; ++r) {
      if (training.weight(r) == 0) continue;
      distances[r] = squared_distance(queries, q, training.table, r, features);
    }
    const double nearest = std::ranges::min(distances);
    for (Index r = 0; r < training.table.rows; ++r) {
      scores(q, training.y[r]) +=
          training.weight(r) * std::exp((nearest - distances[r]) / (2 * bandwidth * bandwidth));
    }
  }
  normalize(scores, training.n_classes);
  return scores;
}

Table<double> qdc(const Labelled<double>& training, const Table<double>& queries,
                  std::span<const Index> features, double regularization) {
  const Moments all(training, features, [](Index) { return true; });
  Table<double> scores(queries.rows, training.n_classes);
  for (Index c = 0; c < training.n_classes; ++c) {
    const Moments own(training, features, [&](Index r) { return training.y[r] == c; });
    if (own.weight == 0) continue;
    Table<double> covariance = own.scatter;
    for (Index i = 0; i < own.size; ++i) {
      covariance(i, i) += regularization * all.scatter(i, i) / all.weight;
    }
    for (double& value : covariance.values) value /= own.weight + regularization;
    for (Index q = 0; q < queries.rows; ++q) {
      std::vector<double> deviation(own.size);
      for (Index i = 0; i < own.size; ++i) deviation[i] = queries(q, features[i]) - own.mean[i];
      scores(q, c) = own.weight * std::exp(log_density(covariance, deviation));
    }
  }
  normalize(scores, training.n_classes);
  return scores;
}

}  // namespace eoc::reference
