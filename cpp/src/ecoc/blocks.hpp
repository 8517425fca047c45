// The classical codes that a designed code is put together from.
//
// The catalogue does not depend on the size asked for. Whatever serves more classes or fewer
// columns is therefore on offer too, which is what makes the designed distance monotone.
#pragma once

#include <functional>
#include <vector>

#include "eoc/ecoc/code.hpp"

namespace eoc {

// The sign of a word at a position.
using Signs = std::function<int(Index word, Index position)>;

// `n_words` words of `length` signs, any two of which differ in at least `distance` positions.
// No two positions split the words alike.
struct Block {
  Index n_words;
  Index length;
  Index distance;
  std::function<Signs()> build;
};

// From Hadamard and conference matrices. Side by side, these meet Plotkin's bound wherever there
// are at most about twice as many classes as columns.
std::vector<Block> hadamard_blocks(Index max_length);
Signs hadamard_matrix(Index order);

// Short codes that have more words than any linear code.
std::vector<Block> nonlinear_blocks();

// Lexicodes, quasi-cyclic codes and their shortenings. The first call searches for them.
const std::vector<Block>& linear_blocks();

}  // namespace eoc
