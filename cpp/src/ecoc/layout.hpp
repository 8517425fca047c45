// A code as blocks side by side. Their distances add up, whichever word each class takes in each.
#pragma once

#include "ecoc/blocks.hpp"
#include "eoc/random.hpp"

namespace eoc {

// The first `length` positions of a block, which fill the code's columns from `first` on.
struct Segment {
  Index first;
  Index length;
  Signs signs;
  std::vector<Index> words;  // Each class's word, and then the spare ones.
};

struct Layout {
  Code code;
  Index distance;  // No two rows are closer.
  std::vector<Segment> segments;
};

// The blocks whose distances have the largest sum, with words dealt to the classes at random.
// Needs several times more balanced dichotomies than columns, or it could not keep these distinct.
Layout lay_out_blocks(Index n_classes, Index n_columns, Random& random);

// For few classes and many columns: extends `start` by searching among all dichotomies. Each
// length builds on the one before, so the distance never falls as the length grows.
Layout extend_with_dichotomies(const Code& start, Index n_columns);

// Moves the columns apart, and leaves the minimum row distance at exactly `layout.distance`.
void separate_columns(Layout& layout, Random& random);

}  // namespace eoc
