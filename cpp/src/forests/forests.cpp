#include "eoc/forests.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"
#include "forests/tree_grower.hpp"

namespace eoc {
namespace {

using namespace forests;

void check(const ForestRows& rows, const ForestOptions& options, std::span<const Index> asked,
           CubeView<float> unseen) {
  const Index n = rows.features.rows, n_features = rows.features.cols;
  const auto is_row = [n](Index row) { return row >= 0 && row < n; };
  require(n >= 1 && n <= 1 << 30 && n_features >= 1 && n_features <= INT32_MAX,
          "A forest needs 1 to ", 1 << 30, " rows and at least one feature.");
  require(std::ssize(rows.labels) == n && std::ssize(rows.groups) == n &&
              std::ranges::all_of(rows.groups, is_row),
          "Each row needs a label and a group number from 0 to ", n - 1, ".");
  require_codes(rows.labels, rows.n_classes);
  require_weights(rows.weights, n);
  require(options.n_teams >= 1 && options.max_rows >= 1 && !options.split_features.empty() &&
              std::ranges::min(options.split_features) >= 1,
          "A forest needs trees, rows, and features to split on.");
  require(std::ranges::all_of(asked, is_row) && unseen.samples == std::ssize(asked) &&
              unseen.members == std::ssize(options.split_features) &&
              unseen.classes == rows.n_classes,
          "The rows asked for, or the array for their votes, do not fit the forests.");
  require_memory(400.0 * kTreesPerTeam * options.n_teams * unseen.members, "The forests");
}

// Deals the rows to the trees.
class Dealer {
 public:
  Dealer(const ForestRows& rows, Index max_rows) : rows_(rows), max_rows_(max_rows) {
    const double heaviest = rows.weights.empty() ? 1 : std::ranges::max(rows.weights);
    std::vector<bool> listed(rows.groups.size());
    for (std::size_t row = 0; row < rows.groups.size(); ++row) {
      weights_.push_back(rows.weights.empty() ? 1 : rows.weights[row] / heaviest);
      if (!(weights_[row] > 0) || listed[rows.groups[row]]) continue;
      listed[rows.groups[row]] = true;
      groups_.push_back(rows.groups[row]);
    }
  }

  Index n_groups() const { return std::ssize(groups_); }

  // Each group's fold. A lone group is in none, so that every tree has rows.
  std::vector<std::uint8_t> folds(Random& random) const {
    std::vector<std::int32_t> order = groups_;
    random.shuffle(std::span(order));
    std::vector<std::uint8_t> folds(rows_.groups.size());
    for (std::size_t i = 0; i < order.size(); ++i) folds[order[i]] = i % kTreesPerTeam;
    if (order.size() == 1) folds[order[0]] = kTreesPerTeam;
    return folds;
  }

  // The rows outside `fold`, ascending, each about as often as its weight deserves.
  std::vector<std::int32_t> sample(std::span<const std::uint8_t> folds, Index fold,
                                   Random& random) const {
    std::vector<std::int32_t> rows;
    for (std::size_t row = 0; row < weights_.size(); ++row) {
      if (weights_[row] > 0 && folds[rows_.groups[row]] != fold) rows.push_back(std::int32_t(row));
    }
    const Index size = std::min(std::ssize(rows), max_rows_);
    if (rows_.weights.empty() && size == std::ssize(rows)) return rows;
    random.shuffle(std::span(rows));
    double total = 0;
    for (const auto row : rows) total += weights_[row];
    const double offset = random.uniform();
    std::vector<std::int32_t> drawn(size);
    auto row = rows.begin();
    double reached = weights_[*row];
    for (Index i = 0; i < size; ++i) {
      while (reached < (i + offset) / size * total && row + 1 != rows.end()) {
        reached += weights_[*++row];
      }
      drawn[i] = *row;
    }
    std::ranges::sort(drawn);
    return drawn;
  }

 private:
  const ForestRows& rows_;
  Index max_rows_;
  std::vector<double> weights_;
  std::vector<std::int32_t> groups_;  // those that have weight
};

ClassCode vote_of(const GrownTree& tree, const float* row) {
  Index node = 0;
  while (tree.left[node] >= 0) {
    node = tree.left[node] + (row[tree.features[node]] > tree.thresholds[node]);
  }
  return static_cast<ClassCode>(tree.features[node]);
}

}  // namespace

std::vector<Forest> grow_forests(const ForestRows& rows, const ForestOptions& options,
                                 std::span<const Index> asked, CubeView<float> unseen) {
  check(rows, options, asked, unseen);
  const Dealer dealer(rows, options.max_rows);
  require(asked.empty() || dealer.n_groups() > 1,
          "Leaving rows out needs at least two groups; got 1 sample or group.");
  const BinnedFeatures features(rows.features);
  const auto entropies = entropy_table(std::min(rows.features.rows, options.max_rows));
  std::vector<Forest> forests(unseen.members,
                              {std::vector<GrownTree>(kTreesPerTeam * options.n_teams),
                               std::vector<double>(features.size())});
  const std::span fractions(unseen.data, unseen.samples * unseen.members * unseen.classes);
  std::ranges::fill(fractions, 0.0f);
  std::mutex mutex;
  parallel_for(unseen.members * options.n_teams, [&](Index team, int) {
    const Index member = team / options.n_teams;
    Random random(options.seed, team);
    TreeGrower grower(features, rows, entropies, options.split_features[member], random);
    const auto folds = dealer.folds(random);
    std::vector<std::int64_t> gains(features.size());
    GrownTree* trees = &forests[member].trees[team % options.n_teams * kTreesPerTeam];
    for (Index fold = 0; fold < kTreesPerTeam; ++fold) {
      auto sample = dealer.sample(folds, fold, random);
      trees[fold] = grower.grow(sample, gains);
    }
    std::vector<ClassCode> votes;
    for (const Index row : asked) {
      votes.push_back(vote_of(trees[folds[rows.groups[row]]], rows.features.row(row)));
    }
    // These sums are of whole numbers, so their order does not matter.
    const std::lock_guard lock(mutex);
    for (Index i = 0; i < unseen.samples; ++i) ++unseen.at(i, member)[votes[i]];
    for (Index f = 0; f < features.size(); ++f) forests[member].gains[f] += double(gains[f]);
  });
  for (float& fraction : fractions) fraction /= float(options.n_teams);
  return forests;
}

}  // namespace eoc
