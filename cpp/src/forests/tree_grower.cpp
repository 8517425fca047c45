#include "forests/tree_grower.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "eoc/parallel.hpp"

namespace eoc::forests {
namespace {

constexpr double kEntropyUnit = 4096;
constexpr Index kRowsBetweenPolls = 1 << 20;

}  // namespace

std::vector<std::int64_t> entropy_table(Index max_count) {
  std::vector<std::int64_t> table(max_count + 1);
  for (Index n = 2; n <= max_count; ++n) table[n] = std::llround(kEntropyUnit * n * std::log(n));
  return table;
}

TreeGrower::TreeGrower(const BinnedFeatures& features, const ForestRows& rows,
                       std::span<const std::int64_t> entropies, Index split_features,
                       Random& random)
    : features_(features),
      labels_(rows.labels),
      entropies_(entropies.data()),
      split_features_(split_features),
      random_(random),
      feature_order_(features.size()),
      number_of_(rows.n_classes, -1),
      on_left_(rows.n_classes),
      numbers_(entropies.size()),
      keys_(entropies.size()),
      sorted_(entropies.size()),
      spare_(entropies.size()) {
  std::iota(feature_order_.begin(), feature_order_.end(), 0);
}

GrownTree TreeGrower::grow(std::span<std::int32_t> sample, std::span<std::int64_t> gains) {
  GrownTree tree;
  std::vector<Part> parts{sample};
  for (std::size_t node = 0; node < parts.size(); ++node) {
    const Part part = parts[node];
    count_classes(part);
    const Split split = present_.size() > 1 ? best_split(part) : Split{};
    if (split.feature < 0) {
      // Starting anywhere lets ties go to each class in turn.
      Index best = random_.below(std::ssize(present_));
      for (Index c = 0; c < std::ssize(present_); ++c) best = totals_[c] > totals_[best] ? c : best;
      tree.left.push_back(-1);
      tree.features.push_back(present_[best]);
      tree.thresholds.push_back(0);
      continue;
    }
    gains[split.feature] += std::max<std::int64_t>(split.gain, 0);
    tree.left.push_back(static_cast<std::int32_t>(parts.size()));
    tree.features.push_back(static_cast<std::int32_t>(split.feature));
    tree.thresholds.push_back(features_.threshold(split.feature, split.lower_bin, split.upper_bin));
    const Index n_left = partition(part, split);
    parts.insert(parts.end(), {part.first(n_left), part.subspan(n_left)});
  }
  return tree;
}

void TreeGrower::count_classes(Part part) {
  for (const ClassCode label : present_) number_of_[label] = -1;
  present_.clear();
  totals_.clear();
  for (std::size_t i = 0; i < part.size(); ++i) {
    std::int32_t& number = number_of_[labels_[part[i]]];
    if (number < 0) {
      number = static_cast<std::int32_t>(present_.size());
      present_.push_back(labels_[part[i]]);
      totals_.push_back(0);
    }
    ++totals_[number];
    numbers_[i] = static_cast<ClassCode>(number);
  }
}

// Features that are constant in the node do not count among those tried.
TreeGrower::Split TreeGrower::best_split(Part part) {
  std::int64_t entropy = entropies_[part.size()];
  for (const auto total : totals_) entropy -= entropies_[total];
  Split best;
  const Index n = features_.size();
  for (Index i = 0, tried = 0; i < n && tried < split_features_ && best.gain < entropy; ++i) {
    std::swap(feature_order_[i], feature_order_[i + random_.below(n - i)]);
    tried += try_feature(part, feature_order_[i], best);
    if ((unpolled_ += std::ssize(part)) > kRowsBetweenPolls) unpolled_ = 0, poll_interrupt();
  }
  return best;
}

bool TreeGrower::try_feature(Part part, Index feature, Split& best) {
  if (sort_into_bins(part, feature) < 2) return false;
  std::fill_n(on_left_.begin(), present_.size(), 0);
  const Index n = std::ssize(part);
  const std::int64_t* entropy = entropies_;
  std::int64_t by_class = entropy[n], best_gain = INT64_MIN;
  Index best_size = 0;
  for (Index size = 1; size < n; ++size) {
    const std::uint32_t key = sorted_[size - 1], number = key & 0xffff;
    const Index left = on_left_[number]++, right = totals_[number] - left;
    by_class += entropy[left + 1] - entropy[left] + entropy[right - 1] - entropy[right];
    const std::int64_t gain = by_class - entropy[size] - entropy[n - size];
    const bool better = ((key ^ sorted_[size]) > 0xffff) & (gain > best_gain);
    best_gain = better ? gain : best_gain;
    best_size = better ? size : best_size;
  }
  if (best_gain > best.gain) {
    best = {best_gain, feature, sorted_[best_size - 1] >> 16, sorted_[best_size] >> 16};
  }
  return true;
}

// A counting sort that visits only the occupied bins. Returns how many those are.
Index TreeGrower::sort_into_bins(Part part, Index feature) {
  const std::uint8_t* bins = features_.column(feature);
  std::uint64_t occupied[kBins / 64] = {};
  for (std::size_t i = 0; i < part.size(); ++i) {
    const std::uint32_t bin = bins[part[i]];
    keys_[i] = bin << 16 | numbers_[i];
    ++places_[bin];
    occupied[bin / 64] |= std::uint64_t{1} << bin % 64;
  }
  std::uint8_t listed[kBins];
  Index n_listed = 0;
  std::int32_t start = 0;
  for (Index word = 0; word < kBins / 64; ++word) {
    for (std::uint64_t bits = occupied[word]; bits; bits &= bits - 1) {
      const Index bin = 64 * word + std::countr_zero(bits);
      listed[n_listed++] = static_cast<std::uint8_t>(bin);
      start += std::exchange(places_[bin], start);
    }
  }
  if (n_listed > 1) {
    for (std::size_t i = 0; i < part.size(); ++i) sorted_[places_[keys_[i] >> 16]++] = keys_[i];
  }
  for (Index i = 0; i < n_listed; ++i) places_[listed[i]] = 0;
  return n_listed;
}

Index TreeGrower::partition(Part part, const Split& split) {
  const std::uint8_t* bins = features_.column(split.feature);
  Index n_left = 0;
  for (Index i = 0; i < std::ssize(part); ++i) {
    const std::int32_t row = part[i];
    part[n_left] = spare_[i - n_left] = row;
    n_left += bins[row] <= split.lower_bin;
  }
  std::copy_n(spare_.begin(), std::ssize(part) - n_left, part.begin() + n_left);
  return n_left;
}

}  // namespace eoc::forests
