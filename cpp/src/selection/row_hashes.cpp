#include "eoc/selection/row_hashes.hpp"

#include <bit>
#include <cstring>

#include "eoc/random.hpp"
#include "selection/factories.hpp"

namespace eoc {
namespace {

// Each member that is read costs a cache miss, and this many tell samples apart.
constexpr Index kMaxHashedMembers = 64;

// The terms of a hash do not depend on each other, so the processor computes several at once.
std::uint64_t term(std::uint64_t word, Index position) {
  const std::uint64_t product = (word ^ word >> 31) * (0x9e3779b97f4a7c15 * (2 * position + 1));
  return product ^ product >> 29;
}

}  // namespace

std::vector<std::uint64_t> hash_samples(VoteView votes, const Truth& truth) {
  truth.check(votes.rows, votes.cols);
  std::vector<std::uint64_t> hashes(votes.rows);
  for (Index sample = 0; sample < votes.rows; ++sample) {
    std::uint64_t sum = mix_bits(truth.y[sample] + 1), word;
    Index member = 0;
    for (; member + 4 <= votes.cols; member += 4) {
      std::memcpy(&word, &votes(sample, member), sizeof word);
      sum += term(word, member);
    }
    for (word = 0; member < votes.cols; ++member) word = word << 16 | votes(sample, member);
    hashes[sample] = mix_bits(sum + term(word, member));
  }
  return hashes;
}

std::vector<std::uint64_t> hash_samples(ProbabilityView probabilities, const Truth& truth) {
  check_probabilities(probabilities, truth);
  std::vector<std::uint64_t> hashes(truth.y.size());
  const auto fill = [&](auto cube) {
    const Index step = ceil_div(cube.members, kMaxHashedMembers);
    for (Index sample = 0; sample < cube.samples; ++sample) {
      std::uint64_t sum = mix_bits(truth.y[sample] + 1);
      for (Index member = 0; member < cube.members; member += step) {
        const auto probability = static_cast<float>(cube.at(sample, member)[truth.y[sample]]);
        sum += term(std::bit_cast<std::uint32_t>(probability), member);
      }
      hashes[sample] = mix_bits(sum);
    }
  };
  std::visit(fill, probabilities);
  return hashes;
}

}  // namespace eoc
