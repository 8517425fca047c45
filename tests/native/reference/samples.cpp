#include "reference/samples.hpp"

#include <algorithm>
#include <numeric>

#include "eoc/random.hpp"

namespace eoc::reference {
namespace {

double bell(Random& random) {
  double total = 0;
  for (int i = 0; i < 3; ++i) total += 2 * random.uniform() - 1;
  return total;
}

}  // namespace

Labelled<double> random_points(Index n_rows, Index n_features, Index n_classes,
                               std::uint64_t seed) {
  Random fixed(0), random(seed, 1);
  Table<double> centers(n_classes, n_features);
  for (double& value : centers.values) value = 3 * bell(fixed) / std::sqrt(n_features);
  Labelled<double> points{{n_rows, n_features}, {}, n_classes};
  for (Index r = 0; r < n_rows; ++r) {
    const Index label = random.below(n_classes);
    points.y.push_back(static_cast<ClassCode>(label));
    for (Index j = 0; j < n_features; ++j) points.table(r, j) = centers(label, j) + bell(random);
  }
  return points;
}

Labelled<ClassCode> random_votes(Index n_rows, Index n_members, Index n_classes, double accuracy,
                                 std::uint64_t seed) {
  Random random(seed);
  Labelled<ClassCode> votes{{n_rows, n_members}, {}, n_classes};
  for (Index r = 0; r < n_rows; ++r) {
    const Index label = random.below(n_classes);
    const double difficulty = 4 * std::pow(random.uniform(), 3);
    votes.y.push_back(static_cast<ClassCode>(label));
    for (Index m = 0; m < n_members; ++m) {
      const bool errs = random.chance((1 - accuracy) * difficulty * (0.7 + 0.1 * (m % 7)));
      const Index shift = errs ? 1 + random.below(n_classes - 1) : 0;
      votes.table(r, m) = static_cast<ClassCode>((label + shift) % n_classes);
    }
  }
  return votes;
}

Labelled<double> random_probabilities(Index n_rows, Index n_members, Index n_classes,
                                      std::uint64_t seed) {
  const auto votes = random_votes(n_rows, n_members, n_classes, 0.6, seed);
  Random random(seed, 1);
  Table<double> scores(n_rows, n_members * n_classes);
  for (double& score : scores.values) score = random.uniform();
  for (Index i = 0; i < n_rows * n_members; ++i) {
    scores.values[i * n_classes + votes.table.values[i]] += 2;
  }
  normalize(scores, n_classes);
  return {scores, votes.y, n_classes};
}

std::vector<std::vector<Index>> random_subsets(Index count, Index size, Index n_items,
                                               std::uint64_t seed) {
  Random random(seed);
  std::vector<Index> items(n_items);
  std::iota(items.begin(), items.end(), 0);
  std::vector<std::vector<Index>> subsets;
  for (Index i = 0; i < count; ++i) {
    random.shuffle(std::span(items));
    std::ranges::sort(subsets.emplace_back(items.begin(), items.begin() + size));
  }
  return subsets;
}

std::vector<double> some_weights(Index count) {
  std::vector<double> weights;
  for (Index i = 0; i < count; ++i) weights.push_back(static_cast<double>((i * i / 3 + 1) % 4));
  return weights;
}

void normalize(Table<double>& scores, Index classes) {
  for (auto run = scores.values.begin(); run != scores.values.end(); run += classes) {
    const double total = std::accumulate(run, run + classes, 0.0);
    std::for_each(run, run + classes, [&](double& score) { score /= total; });
  }
}

std::vector<ClassCode> winners(const Table<double>& scores, Index classes) {
  std::vector<ClassCode> found;
  for (auto run = scores.values.begin(); run != scores.values.end(); run += classes) {
    const double tied = *std::max_element(run, run + classes) * (1 - 1e-12);
    const auto first =
        std::find_if(run, run + classes, [&](double score) { return score >= tied; });
    found.push_back(static_cast<ClassCode>(first - run));
  }
  return found;
}

}  // namespace eoc::reference
