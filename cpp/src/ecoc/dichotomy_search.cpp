#include <algorithm>
#include <cmath>
#include <tuple>

#include "ecoc/layout.hpp"
#include "eoc/parallel.hpp"

namespace eoc {
namespace {

// Bit r is set where class r is not on the side of the last class.
using Dichotomy = std::uint32_t;

constexpr double kEffort = 1 << 22;
constexpr Index kMaxSwaps = 600;

// A set of dichotomies, and the row distances that it gives.
class Selection {
 public:
  explicit Selection(int n_classes)
      : n_classes_(n_classes),
        distances_(n_classes * (n_classes - 1) / 2),
        used_(std::size_t{1} << (n_classes - 1)) {}

  bool has(Dichotomy dichotomy) const { return used_[dichotomy]; }
  int min_distance() const { return std::ranges::min(distances_); }

  void toggle(Dichotomy dichotomy) {
    const int step = (used_[dichotomy] ^= 1) ? 1 : -1;
    for (int a = 1, pair = 0; a < n_classes_; ++a) {
      for (int b = 0; b < a; ++b)
        distances_[pair++] += (dichotomy >> a ^ dichotomy >> b) & 1 ? step : 0;
    }
  }

  // Higher is better: the minimum distance, and then few pairs near it.
  std::pair<int, int> quality() const {
    const int least = min_distance();
    int crowding = 0;
    for (const int distance : distances_) crowding += urgency(distance - least);
    return {least, -crowding};
  }

  // For every dichotomy, the summed urgency of the pairs that it separates. Each class doubles the
  // table, so this takes time in proportion to its size.
  void rate_all(std::vector<int>& ratings) const {
    const int least = min_distance();
    const auto weight = [&](int a, int b) {
      const int high = std::max(a, b);
      return a == b ? 0 : urgency(distances_[high * (high - 1) / 2 + std::min(a, b)] - least);
    };
    ratings.resize(used_.size());
    ratings[0] = 0;
    for (int a = 0; a + 1 < n_classes_; ++a) {
      int* moved = &ratings[std::size_t{1} << a];
      moved[0] = 0;
      for (int b = 0; b < n_classes_; ++b) moved[0] += weight(a, b);
      for (int b = 0; b < a; ++b) {
        const int rejoined = 2 * weight(a, b);
        for (int rest = 0; rest < 1 << b; ++rest) moved[(1 << b) + rest] = moved[rest] - rejoined;
      }
      for (int rest = 0; rest < 1 << a; ++rest) moved[rest] += ratings[rest];
    }
  }

 private:
  static int urgency(int slack) { return 1 << std::max(0, 12 - slack); }

  int n_classes_;
  std::vector<int> distances_;
  std::vector<std::uint8_t> used_;
};

class DichotomySearch {
 public:
  explicit DichotomySearch(int n_classes) : selection_(n_classes), random_(n_classes) {
    const double size = 1 << (n_classes - 1);
    n_swaps_ = std::min(kMaxSwaps, static_cast<Index>(kEffort / (size * std::sqrt(size))));
  }

  const std::vector<Dichotomy>& columns() const { return columns_; }
  int min_distance() const { return selection_.min_distance(); }

  void add(Dichotomy dichotomy) {
    columns_.push_back(dichotomy);
    selection_.toggle(dichotomy);
  }

  // Adds the best column, walks on by swaps, and returns to the best code on the way.
  void lengthen() {
    add(best_unused(0));
    if (n_swaps_ == 0 || columns_.size() + 1 == ratings_.size()) return;
    auto best = std::tuple(selection_.quality(), selection_, columns_);
    for (Index swap = 0; swap < n_swaps_; ++swap) {
      Dichotomy& column = weak_column();
      selection_.toggle(column);
      column = best_unused(column);
      selection_.toggle(column);
      const auto quality = selection_.quality();
      if (quality >= std::get<0>(best)) best = {quality, selection_, columns_};
    }
    std::tie(std::ignore, selection_, columns_) = best;
  }

 private:
  Dichotomy& weak_column() {
    selection_.rate_all(ratings_);
    const auto draw = [&] { return &columns_[random_.below(std::ssize(columns_))]; };
    Dichotomy* weakest = draw();
    for (Index rival = random_.below(std::ssize(columns_)); rival > 0; --rival) {
      if (Dichotomy* other = draw(); ratings_[*other] < ratings_[*weakest]) weakest = other;
    }
    return *weakest;
  }

  Dichotomy best_unused(Dichotomy barred) {
    selection_.rate_all(ratings_);
    const auto scramble = static_cast<Dichotomy>(random_.below(std::ssize(ratings_)));
    Dichotomy best = 0;
    int best_rating = 0;
    for (Dichotomy i = 0; i < ratings_.size(); ++i) {
      const Dichotomy candidate = i ^ scramble;
      if (ratings_[candidate] > best_rating && !selection_.has(candidate) && candidate != barred) {
        best = candidate;
        best_rating = ratings_[candidate];
      }
    }
    return best;
  }

  Selection selection_;
  Random random_;
  Index n_swaps_;
  std::vector<Dichotomy> columns_;
  std::vector<int> ratings_;
};

}  // namespace

Layout extend_with_dichotomies(const Code& start, Index n_columns) {
  DichotomySearch search(static_cast<int>(start.rows));
  for (Index c = 0; c < start.cols; ++c) {
    Dichotomy column = 0;
    for (Index r = 0; r < start.rows; ++r) {
      column |= Dichotomy{start(r, c) != start(start.rows - 1, c)} << r;
    }
    search.add(column);
  }
  while (std::ssize(search.columns()) < n_columns) {
    poll_interrupt();
    search.lengthen();
  }
  Layout layout{Code(start.rows, n_columns), search.min_distance(), {}};
  for (Index r = 0; r < start.rows; ++r) {
    for (Index c = 0; c < n_columns; ++c) layout.code(r, c) = search.columns()[c] >> r & 1 ? 1 : -1;
  }
  return layout;
}

}  // namespace eoc
