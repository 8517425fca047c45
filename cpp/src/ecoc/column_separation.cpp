// Local search on the columns' correlations. The constant column counts as one more, which keeps
// the others balanced. Uncorrelated, balanced columns also give the most even row distances.
#include <algorithm>
#include <cstdlib>
#include <limits>

#include "ecoc/layout.hpp"
#include "eoc/parallel.hpp"

namespace eoc {
namespace {

constexpr Index kMaxSide = 2048;
constexpr Index kWork = 40'000'000;
constexpr Index kMovesPerEntry = 40;

// The dot products of a matrix's rows.
std::vector<int> row_products(const Code& matrix) {
  std::vector<int> products(matrix.rows * matrix.rows);
  const Index n_words = ceil_div(matrix.cols, 64);
  std::vector<std::uint64_t> bits(matrix.rows * n_words);
  for (Index a = 0; a < matrix.rows; ++a) {
    std::uint64_t* row = &bits[a * n_words];
    for (Index c = 0; c < matrix.cols; ++c)
      row[c / 64] |= std::uint64_t{matrix(a, c) > 0} << c % 64;
    for (Index b = 0; b <= a; ++b) {
      int product = static_cast<int>(matrix.cols);
      for (Index w = 0; w < n_words; ++w) {
        product -= 2 * __builtin_popcountll(row[w] ^ bits[b * n_words + w]);
      }
      products[a * matrix.rows + b] = products[b * matrix.rows + a] = product;
    }
  }
  return products;
}

class ColumnCorrelations {
 public:
  explicit ColumnCorrelations(Code& code) : code_(code), size_(code.cols + 1), changed_(size_) {
    Code columns(size_, code.rows);
    for (Index c = 0; c < size_; ++c) {
      for (Index r = 0; r < code.rows; ++r) columns(c, r) = sign(r, c);
    }
    products_ = row_products(columns);
    for (Index product = -code.rows; product <= code.rows; ++product) {
      const double square = static_cast<double>(product * product);
      const double repeated = std::numeric_limits<double>::infinity();
      costs_.push_back(std::abs(product) == code.rows ? repeated : square * square * square);
    }
  }

  // The rise in cost if rows `a` and `b` were negated in these columns. `b` may be -1, for none.
  double cost_of_flips(Index a, Index b, std::span<const Index> columns) {
    const double* cost = &costs_[code_.rows];
    double rise = 0;
    for_each_change(a, b, columns, [&](Index i, Index j, int change) {
      const int product = products_[i * size_ + j];
      rise += cost[product + change] - cost[product];
    });
    return rise;
  }

  void flip(Index a, Index b, std::span<const Index> columns) {
    for_each_change(a, b, columns, [&](Index i, Index j, int change) {
      products_[j * size_ + i] = products_[i * size_ + j] += change;
    });
    for (const Index c : columns) {
      code_(a, c) = static_cast<std::int8_t>(-code_(a, c));
      if (b >= 0) code_(b, c) = static_cast<std::int8_t>(-code_(b, c));
    }
  }

 private:
  std::int8_t sign(Index r, Index c) const { return c < code_.cols ? code_(r, c) : 1; }

  template <class Visit>
  void for_each_change(Index a, Index b, std::span<const Index> columns, Visit visit) {
    for (const Index i : columns) changed_[i] = true;
    for (Index j = 0; j < size_; ++j) {
      if (changed_[j]) continue;
      // Rows that trade words are opposite in every column that changes.
      const int change = -2 * (sign(a, j) - (b < 0 ? 0 : sign(b, j)));
      if (change == 0) continue;
      for (const Index i : columns) visit(j, i, change * code_(a, i));
    }
    for (const Index i : columns) changed_[i] = false;
  }

  Code& code_;
  Index size_;
  std::vector<int> products_;
  std::vector<double> costs_;
  std::vector<std::uint8_t> changed_;
};

// Within a block, a class may take a spare word or trade with another class at no loss.
void trade_words(Layout& layout, ColumnCorrelations& correlations, Random& random) {
  const Code& code = layout.code;
  if (layout.segments.empty()) return;
  std::vector<Index> columns;
  for (Index move = 0, work = 0; move < kMovesPerEntry * code.rows * code.cols && work < kWork;
       ++move) {
    Segment& segment = layout.segments[random.below(std::ssize(layout.segments))];
    const Index a = random.below(code.rows);
    const Index slot = random.below(std::ssize(segment.words));
    const Index b = slot < code.rows ? slot : -1;
    columns.clear();
    for (Index c = 0; c < segment.length; ++c) {
      const Index column = segment.first + c;
      if (segment.signs(segment.words[slot], c) != code(a, column)) columns.push_back(column);
    }
    work += (std::ssize(columns) + 8) * code.cols;
    if (correlations.cost_of_flips(a, b, columns) > 0) continue;
    correlations.flip(a, b, columns);
    std::swap(segment.words[a], segment.words[slot]);
  }
}

// Flips single entries, as far as the rows' distances allow.
class EntryFlips {
 public:
  EntryFlips(Layout& layout, ColumnCorrelations& correlations)
      : code_(layout.code),
        correlations_(correlations),
        products_(row_products(code_)),
        limit_(static_cast<int>(code_.cols - 2 * layout.distance)),
        n_closest_(std::ranges::count(products_, limit_) / 2) {}

  // Luck can leave all rows further apart than planned, and a neighbouring size may have no such
  // luck. Bringing one pair back keeps the distance monotone in the size.
  void return_to_planned_distance() {
    for (Index c = 0; c < code_.cols && n_closest_ == 0; ++c) {
      const auto [a, b] = closest_pair();
      if (code_(a, c) != code_(b, c) && cost_of_flip(a, c) < std::numeric_limits<double>::max()) {
        flip(a, c, closest_after_flip(a, c));
      }
    }
  }

  void descend(Random& random) {
    const Index n_moves =
        std::min(kMovesPerEntry * code_.rows * code_.cols, kWork / 4 / (code_.rows + code_.cols));
    for (Index move = 0; move < n_moves; ++move) {
      const Index r = random.below(code_.rows);
      const Index c = random.below(code_.cols);
      const Index n_closest = closest_after_flip(r, c);
      if (n_closest > 0 && cost_of_flip(r, c) <= 0) flip(r, c, n_closest);
    }
  }

 private:
  double cost_of_flip(Index r, Index c) { return correlations_.cost_of_flips(r, -1, {&c, 1}); }

  std::pair<Index, Index> closest_pair() const {
    Index closest = 1;
    for (Index a = 0; a < code_.rows; ++a) {
      for (Index pair = a * code_.rows; pair < a * code_.rows + a; ++pair) {
        if (products_[pair] > products_[closest]) closest = pair;
      }
    }
    return {closest / code_.rows, closest % code_.rows};
  }

  // How many pairs would be at the planned distance, or -1 if one would be closer.
  Index closest_after_flip(Index r, Index c) const {
    Index n_closest = n_closest_;
    for (Index other = 0; other < code_.rows; ++other) {
      if (other == r) continue;
      const int before = products_[r * code_.rows + other];
      const int after = before - 2 * code_(r, c) * code_(other, c);
      if (after > limit_) return -1;
      n_closest += (after == limit_) - (before == limit_);
    }
    return n_closest;
  }

  void flip(Index r, Index c, Index n_closest) {
    for (Index other = 0; other < code_.rows; ++other) {
      if (other == r) continue;
      products_[other * code_.rows + r] = products_[r * code_.rows + other] -=
          2 * code_(r, c) * code_(other, c);
    }
    correlations_.flip(r, -1, {&c, 1});
    n_closest_ = n_closest;
  }

  Code& code_;
  ColumnCorrelations& correlations_;
  std::vector<int> products_;
  int limit_;
  Index n_closest_;
};

}  // namespace

void separate_columns(Layout& layout, Random& random) {
  // The work allowed would not show on a larger code.
  if (std::max(layout.code.rows, layout.code.cols) > kMaxSide) return;
  ColumnCorrelations correlations(layout.code);
  trade_words(layout, correlations, random);
  poll_interrupt();
  EntryFlips flips(layout, correlations);
  flips.return_to_planned_distance();
  flips.descend(random);
}

}  // namespace eoc
