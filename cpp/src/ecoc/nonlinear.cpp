#include <algorithm>
#include <array>
#include <span>

#include "ecoc/blocks.hpp"

namespace eoc {
namespace {

using Words = std::vector<std::uint32_t>;

// Two bits for each integer modulo 4, such that neighbours differ in one.
std::uint32_t gray_map(std::span<const int> symbols) {
  std::uint32_t word = 0;
  for (const int symbol : symbols) word = word << 2 | ((symbol & 3) ^ (symbol & 3) >> 1);
  return word;
}

// The octacode: the multiples of x^3 + 2x^2 + x - 1 modulo 4, with a check symbol.
Words nordstrom_robinson_code() {
  constexpr std::array generator{-1, 1, 2, 1};
  Words words;
  for (int message = 0; message < 256; ++message) {
    std::array<int, 8> symbols{};
    for (int i = 0; i < 4; ++i) {
      for (int j = 0; j < 4; ++j) {
        const int term = (message >> 2 * i & 3) * generator[j];
        symbols[i + j] += term;
        symbols[7] -= term;
      }
    }
    words.push_back(gray_map(symbols));
  }
  return words;
}

// Best's code, in Conway and Sloane's form.
Words pentacode() {
  Words words;
  for (int signs = 0; signs < 8; ++signs) {
    const int b = signs & 1 ? 1 : -1, c = signs & 2 ? 1 : -1, d = signs & 4 ? 1 : -1;
    std::array symbols{c - d, b, c, d, b + c};
    for (int shift = 0; shift < 5; ++shift) {
      words.push_back(gray_map(symbols));
      std::rotate(symbols.begin(), symbols.begin() + 1, symbols.end());
    }
  }
  return words;
}

// The hexads of the Steiner system S(5, 6, 12), six disjoint pairs, and their complements.
Words steiner_code() {
  const Signs matrix = hadamard_matrix(12);
  Words words;
  for (int a = 0; a < 12; ++a) {
    for (int b = 0; b < a; ++b) {
      std::uint32_t hexad = 0;
      for (int c = 0; c < 12; ++c) hexad = hexad << 1 | (matrix(a, c) == matrix(b, c));
      words.insert(words.end(), {hexad, hexad ^ 0xfff});
    }
    if (a % 2 == 0) words.insert(words.end(), {3u << a, 3u << a ^ 0xfff});
  }
  return words;
}

// Shortening keeps the words that end in 0, which in these codes are half, and drops that end.
void add_with_shortenings(Words words, Index length, Index distance, int shortenings,
                          std::vector<Block>& blocks) {
  for (int step = 0; step <= shortenings; ++step) {
    const Signs signs = [words](Index r, Index c) { return words[r] >> c & 1 ? 1 : -1; };
    blocks.push_back({std::ssize(words), length - step, distance, [signs] { return signs; }});
    std::erase_if(words, [](std::uint32_t word) { return word & 1; });
    for (std::uint32_t& word : words) word >>= 1;
  }
}

}  // namespace

std::vector<Block> nonlinear_blocks() {
  std::vector<Block> blocks;
  add_with_shortenings(nordstrom_robinson_code(), 16, 6, 3, blocks);
  add_with_shortenings(pentacode(), 10, 4, 0, blocks);
  add_with_shortenings(steiner_code(), 12, 4, 1, blocks);
  return blocks;
}

}  // namespace eoc
