#include "ecoc/layout.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <unordered_set>

#include "eoc/parallel.hpp"

namespace eoc {
namespace {

constexpr int kMaxDeals = 100'000;

struct Plan {
  Index distance = 0;
  std::vector<Block> blocks;  // The last may be cut short, or leave columns to spare.
};

// A knapsack over lengths. Cutting a position off a block costs at most 1 in distance.
Plan best_plan(std::vector<Block> blocks, Index n_classes, Index n_columns) {
  std::erase_if(blocks, [&](const Block& block) { return block.n_words < n_classes; });
  // Fewer blocks, and then fewer spare words, leave the columns closer to orthogonal.
  std::ranges::stable_sort(blocks, {}, &Block::n_words);
  struct Best {
    Index distance = 0;
    Index n_blocks = 1;
    const Block* first = nullptr;
  };
  std::vector<Best> best(n_columns + 1);
  for (const Block& block : blocks) {
    poll_interrupt();
    for (Index length = block.length - block.distance + 1; length <= n_columns; ++length) {
      const Index rest = length - block.length;
      const Index distance = block.distance + (rest <= 0 ? rest : best[rest].distance);
      const Index n_blocks = 1 + (rest <= 0 ? 0 : best[rest].n_blocks);
      if (std::pair(distance, -n_blocks) >
          std::pair(best[length].distance, -best[length].n_blocks)) {
        best[length] = {distance, n_blocks, &block};
      }
    }
  }
  Plan plan{best[n_columns].distance, {}};
  for (Index left = n_columns; left > 0 && best[left].first; left -= best[left].first->length) {
    plan.blocks.push_back(*best[left].first);
  }
  return plan;
}

// No row distance can exceed the mean. A parity column makes an odd distance even.
bool is_beyond_plotkin_bound(Index distance, Index n_classes, Index n_columns) {
  const Index odd = distance % 2;
  const Index separated_pairs = (n_classes / 2) * ((n_classes + 1) / 2);
  return (distance + odd) * n_classes * (n_classes - 1) / 2 > (n_columns + odd) * separated_pairs;
}

Plan plan_blocks(Index n_classes, Index n_columns) {
  std::vector<Block> blocks = hadamard_blocks(2 * n_columns);
  Plan plan = best_plan(blocks, n_classes, n_columns);
  if (is_beyond_plotkin_bound(plan.distance + 1, n_classes, n_columns)) return plan;
  std::ranges::copy(nonlinear_blocks(), std::back_inserter(blocks));
  std::ranges::copy(linear_blocks(), std::back_inserter(blocks));
  return best_plan(std::move(blocks), n_classes, n_columns);
}

// The dichotomies in use, by hash. A column and its complement hash alike, and a constant one to 0.
class Dichotomies {
 public:
  // Adds all of these columns, unless one is constant or a repeat.
  bool add(const Code& code, Index first, Index count) {
    std::vector<std::uint64_t> hashes(count, 0);
    for (Index r = 1; r < code.rows; ++r) {
      const std::uint64_t key = mix_bits(r);
      for (Index c = 0; c < count; ++c) {
        hashes[c] ^= code(r, first + c) == code(0, first + c) ? 0 : key;
      }
    }
    for (Index c = 0; c < count; ++c) {
      if (used_.insert(hashes[c]).second) continue;
      while (c > 0) used_.erase(hashes[--c]);
      return false;
    }
    return true;
  }

 private:
  std::unordered_set<std::uint64_t> used_{0};
};

void deal_words(Segment& segment, Code& code, Dichotomies& used, Random& random) {
  for (int deal = 0; deal < kMaxDeals; ++deal) {
    random.shuffle(std::span(segment.words));
    parallel_ranges(code.rows, 65536 / segment.length, [&](Index begin, Index end, int) {
      for (Index r = begin; r < end; ++r) {
        for (Index c = 0; c < segment.length; ++c) {
          code(r, segment.first + c) = static_cast<std::int8_t>(segment.signs(segment.words[r], c));
        }
      }
    });
    poll_interrupt();
    if (used.add(code, segment.first, segment.length)) return;
  }
  throw std::logic_error("The blocks of this code cannot be given distinct columns.");
}

void fill_spare_column(Index column, Code& code, Dichotomies& used, Random& random) {
  std::vector<std::int8_t> signs(code.rows, 1);
  std::fill_n(signs.begin(), code.rows / 2, -1);
  do {
    random.shuffle(std::span(signs));
    for (Index r = 0; r < code.rows; ++r) code(r, column) = signs[r];
  } while (!used.add(code, column, 1));
}

}  // namespace

Layout lay_out_blocks(Index n_classes, Index n_columns, Random& random) {
  const Plan plan = plan_blocks(n_classes, n_columns);
  Layout layout{Code(n_classes, n_columns), plan.distance, {}};
  Dichotomies used;
  Index filled = 0;
  for (const Block& block : plan.blocks) {
    Segment segment{filled, std::min(block.length, n_columns - filled), block.build(),
                    std::vector<Index>(block.n_words)};
    std::iota(segment.words.begin(), segment.words.end(), 0);
    deal_words(segment, layout.code, used, random);
    filled += segment.length;
    layout.segments.push_back(std::move(segment));
  }
  for (; filled < n_columns; ++filled) fill_spare_column(filled, layout.code, used, random);
  return layout;
}

}  // namespace eoc
