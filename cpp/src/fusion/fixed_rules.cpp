#include "eoc/fusion/fixed_rules.hpp"

#include <vector>

#include "eoc/buffer.hpp"
#include "eoc/checks.hpp"
#include "eoc/large_array.hpp"
#include "eoc/parallel.hpp"
#include "kernels/fixed_rules.hpp"

namespace eoc::fusion {
namespace {

template <class Real>
void apply(FixedRule rule, CubeView<const Real> cube, std::span<const double> member_weights,
           Decisions out) {
  require(cube.members >= 1, "A rule needs at least one member.");
  require_weights(member_weights, cube.members);
  out.require_shape(cube.samples, cube.classes);
  std::vector<double> weights(member_weights.begin(), member_weights.end());
  weights.resize(cube.members, 1);
  const auto& kernel = kernels<FixedRuleKernels<Real>>();
  const auto scale = rule == FixedRule::product ? ScoreScale::logarithmic : ScoreScale::linear;
  const Index width = cube.members * cube.classes;
  // A block is reduced and decided while it is in cache. It has enough rows to fill
  // the vectors with classes, or fewer if long rows would push each other out.
  const Index min_rows = ceil_div(width > 1 << 14 ? 8 : 32, cube.classes);
  const Index block_rows =
      std::min(round_up(ceil_div(1 << 13, width + 2 * cube.classes), min_rows), cube.samples);
  const Index blocks_per_task = std::clamp<Index>(cube.samples * width >> 18, 2, 16);
  parallel_ranges(cube.samples, blocks_per_task * block_rows, [&](Index begin, Index end, int) {
    const auto scores = make_large_array<double>(block_rows * cube.classes + kSpareScores);
    Buffer<Real> tile(rule == FixedRule::median ? cube.members * kTileBytes / sizeof(Real) : 0);
    for (Index first = begin; first < end; first += block_rows) {
      const CubeView<const Real> block{cube.at(first), std::min(block_rows, end - first),
                                       cube.members, cube.classes};
      if (rule == FixedRule::median) {
        kernel.median(block, tile.data(), scores.get());
      } else {
        kernel.reduce(rule, block, (cube.samples - first) * width, weights.data(), scores.get());
      }
      out.write(first, {scores.get(), block.samples, cube.classes}, scale);
    }
  });
}

}  // namespace

void apply_fixed_rule(FixedRule rule, ProbabilityView probabilities,
                      std::span<const double> member_weights, Decisions out) {
  std::visit([&](auto cube) { apply(rule, cube, member_weights, out); }, probabilities);
}

}  // namespace eoc::fusion
