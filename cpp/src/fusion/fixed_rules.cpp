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
           Decisions out, const RowCheck& check) {
  require(cube.members >= 1, "A rule needs at least one member.");
  require_weights(member_weights, cube.members);
  out.require_shape(cube.samples, cube.classes);
  std::vector<double> weights(member_weights.begin(), member_weights.end());
  weights.resize(cube.members, 1);
  const auto& kernel = kernels<FixedRuleKernels<Real>>();
  const auto scale = rule == FixedRule::product ? ScoreScale::logarithmic : ScoreScale::linear;
  const Index grain =
      round_up(ceil_div(1 << 15, (cube.members + 2) * cube.classes), ceil_div(32, cube.classes));
  parallel_ranges(cube.samples, grain, [&](Index begin, Index end, int) {
    if (check) check(begin, end);
    const CubeView<const Real> part{cube.at(begin), end - begin, cube.members, cube.classes};
    const auto scores = make_large_array<double>(part.samples * cube.classes);
    if (rule == FixedRule::median) {
      Buffer<Real> tile(cube.members * kTileBytes / sizeof(Real));
      kernel.median(part, tile.data(), scores.get());
    } else {
      kernel.reduce(rule, part, weights.data(), scores.get());
    }
    out.write(begin, {scores.get(), part.samples, cube.classes}, scale);
  });
}

}  // namespace

void apply_fixed_rule(FixedRule rule, ProbabilityView probabilities,
                      std::span<const double> member_weights, Decisions out,
                      const RowCheck& check) {
  std::visit([&](auto cube) { apply(rule, cube, member_weights, out, check); }, probabilities);
}

}  // namespace eoc::fusion
