#include <algorithm>

#include "eoc/checks.hpp"
#include "reference/definitions.hpp"

namespace eoc::reference {
namespace {

template <class T, class Value>
double total(const Labelled<T>& samples, Value value_of_row) {
  double sum = 0;
  for (Index r = 0; r < samples.table.rows; ++r) sum += samples.weight(r) * value_of_row(r);
  return sum;
}

template <class T, class Value>
double mean(const Labelled<T>& samples, Value value_of_row) {
  return total(samples, value_of_row) / total(samples, [](Index) { return 1; });
}

// The weight of the samples on which each of two members fails, or does not.
double pair_count(const Labelled<ClassCode>& votes, Index first, Index second, bool first_fails,
                  bool second_fails) {
  return total(votes, [&](Index r) {
    return (votes.table(r, first) != votes.y[r]) == first_fails &&
           (votes.table(r, second) != votes.y[r]) == second_fails;
  });
}

template <class Value>
double mean_over_pairs(std::span<const Index> members, Value value_of_pair) {
  double sum = 0;
  for (std::size_t i = 0; i < members.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) sum += value_of_pair(members[i], members[j]);
  }
  return 2 * sum / static_cast<double>(members.size() * (members.size() - 1));
}

double disagreement(const Labelled<ClassCode>& votes, Index first, Index second) {
  return mean(votes, [&](Index r) {
    return (votes.table(r, first) == votes.y[r]) != (votes.table(r, second) == votes.y[r]);
  });
}

double compound_disagreement(const Labelled<ClassCode>& votes, std::span<const Index> members) {
  const auto size = static_cast<double>(members.size());
  const double floor = 0.5 / total(votes, [](Index) { return 1; });
  double logarithm = mean_over_pairs(members, [&](Index i, Index j) {
    return std::log(std::max(floor, 1 - disagreement(votes, i, j)));
  });
  for (const Index m : members) {
    const double error = mean(votes, [&](Index r) { return votes.table(r, m) != votes.y[r]; });
    logarithm += std::log(std::max(floor, error)) / size;
  }
  return size / (size - 1) * std::exp(logarithm);
}

}  // namespace

double double_faults(const Labelled<ClassCode>& votes, Index first, Index second) {
  return pair_count(votes, first, second, true, true);
}

double q_statistic(const Labelled<ClassCode>& votes, Index first, Index second) {
  const double a = pair_count(votes, first, second, false, false);
  const double b = pair_count(votes, first, second, false, true);
  const double c = pair_count(votes, first, second, true, false);
  const double d = pair_count(votes, first, second, true, true);
  return a * d + b * c > 0 ? (a * d - b * c) / (a * d + b * c) : b + c == 0;
}

double vote_objective(std::string_view name, const Labelled<ClassCode>& votes,
                      std::span<const Index> members) {
  const auto size = static_cast<double>(members.size());
  const auto failures = [&](Index r) {
    return static_cast<double>(
        std::ranges::count_if(members, [&](Index m) { return votes.table(r, m) != votes.y[r]; }));
  };
  if (name == "vote_error") {
    return mean(votes, [&](Index r) {
      std::vector<int> counts(votes.n_classes);
      for (const Index m : members) ++counts[votes.table(r, m)];
      return std::ranges::max_element(counts) - counts.begin() != votes.y[r];
    });
  }
  if (name == "disagreement") {
    return mean_over_pairs(members, [&](Index i, Index j) { return disagreement(votes, i, j); });
  }
  if (name == "double_fault") {
    return mean_over_pairs(members, [&](Index i, Index j) { return double_faults(votes, i, j); }) /
           total(votes, [](Index) { return 1; });
  }
  if (name == "q") {
    return mean_over_pairs(members, [&](Index i, Index j) { return q_statistic(votes, i, j); });
  }
  if (name == "entropy") {
    return mean(votes, [&](Index r) { return std::min(failures(r), size - failures(r)); }) /
           std::floor(size / 2);
  }
  if (name == "coincident_failure") {
    return mean(votes, [&](Index r) { return failures(r) > 0 ? size - failures(r) : 0; }) /
           (size - 1) / mean(votes, [&](Index r) { return failures(r) > 0; });
  }
  require(name == "compound_disagreement", "There is no reference for '", name, "'.");
  return compound_disagreement(votes, members);
}

double probability_objective(std::string_view name, const Labelled<double>& probabilities,
                             std::span<const double> member_weights) {
  const Index n_classes = probabilities.n_classes;
  const auto& y = probabilities.y;
  Table<double> means(probabilities.table.rows, n_classes);
  for (Index r = 0; r < means.rows; ++r) {
    for (Index i = 0; i < probabilities.table.cols; ++i) {
      means(r, i % n_classes) += member_weights[i / n_classes] * probabilities.table(r, i);
    }
  }
  if (name == "error") {
    const auto labels = winners(means, n_classes);
    return mean(probabilities, [&](Index r) { return labels[r] != y[r]; });
  }
  if (name == "log_loss") {
    return mean(probabilities, [&](Index r) { return -std::log(std::max(1e-15, means(r, y[r]))); });
  }
  require(name == "brier", "There is no reference for '", name, "'.");
  // As in scikit-learn, two classes count once.
  return (n_classes == 2 ? 0.5 : 1) * mean(probabilities, [&](Index r) {
           double squares = 0;
           for (Index c = 0; c < n_classes; ++c) squares += std::pow(means(r, c) - (c == y[r]), 2);
           return squares;
         });
}

std::vector<Index> support(std::span<const double> member_weights) {
  std::vector<Index> members;
  for (Index m = 0; m < std::ssize(member_weights); ++m) {
    if (member_weights[m] > 0) members.push_back(m);
  }
  return members;
}

}  // namespace eoc::reference
