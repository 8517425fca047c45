#include "eoc/ecoc/design.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "ecoc/layout.hpp"
#include "eoc/checks.hpp"

namespace eoc {
namespace {

// Blocks repeat no column as long as they use a small fraction of the balanced dichotomies.
Index longest_from_blocks(Index n_classes) {
  const Index half = (n_classes + 1) / 2;
  Index n_balanced = 1;
  for (Index i = 1; i < half && n_balanced < half * kMaxDesignedColumns; ++i) {
    n_balanced = n_balanced * (2 * half - i) / i;
  }
  const Index longest = n_balanced / std::max<Index>(4, half - 2);
  return longest >= n_classes ? longest : 0;
}

Layout lay_out(Index n_classes, Index n_columns, Random& random) {
  const Index longest = longest_from_blocks(n_classes);
  if (n_columns <= longest) return lay_out_blocks(n_classes, n_columns, random);
  // The search's distance depends on its start, which must therefore not depend on the seed.
  Random fixed(0);
  const Code start = longest ? lay_out_blocks(n_classes, longest, fixed).code : Code(n_classes, 0);
  return extend_with_dichotomies(start, n_columns);
}

Code with_rows_shuffled(const Code& code, Random& random) {
  std::vector<Index> order(code.rows);
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(std::span(order));
  Code shuffled(code.rows, code.cols);
  for (Index r = 0; r < code.rows; ++r) {
    std::copy_n(&code.signs[order[r] * code.cols], code.cols, &shuffled(r, 0));
  }
  return shuffled;
}

}  // namespace

Code design_code(Index n_classes, Index n_columns, std::uint64_t seed) {
  require(n_classes >= 2 && n_classes <= kMaxDesignedClasses && n_columns <= kMaxDesignedColumns,
          "A designed code has 2 to ", kMaxDesignedClasses, " classes and at most ",
          kMaxDesignedColumns, " columns; got ", n_classes, " and ", n_columns, ".");
  const Index shortest = std::bit_width(static_cast<std::size_t>(n_classes - 1));
  require(n_columns >= shortest && (n_classes > 32 || n_columns < Index{1} << (n_classes - 1)),
          "No code for ", n_classes, " classes has ", n_columns, " distinct columns.");
  Random random(seed);
  Layout layout = lay_out(n_classes, n_columns, random);
  separate_columns(layout, random);
  return layout.segments.empty() ? with_rows_shuffled(layout.code, random) : std::move(layout.code);
}

}  // namespace eoc
