#include "eoc/fusion/fixed_rules.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "eoc/buffer.hpp"
#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"
#include "kernels/fixed_rules.hpp"

namespace eoc::fusion {
namespace {

// Batcher's merge exchange, less the comparisons that cannot reach the middle one or two places.
std::vector<Comparison> median_network(Index n) {
  std::vector<Comparison> network;
  const auto top = static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(n)) / 2);
  for (Index p = top; p > 0; p /= 2) {
    for (Index q = top, r = 0, d = p; d > 0; d = q - p, q /= 2, r = p) {
      for (Index i = 0; i + d < n; ++i) {
        if ((i & p) == r) network.push_back({std::uint32_t(i), std::uint32_t(i + d)});
      }
    }
  }
  std::vector<char> matters(n);
  matters[n / 2] = matters[(n - 1) / 2] = true;
  auto kept = network.end();
  for (auto step = network.rbegin(); step != network.rend(); ++step) {
    if (!matters[step->low] && !matters[step->high]) continue;
    matters[step->low] = matters[step->high] = true;
    *--kept = *step;
  }
  network.erase(network.begin(), kept);
  return network;
}

template <class Real>
void apply(FixedRule rule, CubeView<const Real> cube, std::span<const double> member_weights,
           Decisions out) {
  require(cube.members >= 1, "A rule needs at least one member.");
  require_weights(member_weights, cube.members);
  out.require_shape(cube.samples, cube.classes);
  std::vector<double> weights(member_weights.begin(), member_weights.end());
  weights.resize(cube.members, 1);
  const auto network =
      rule == FixedRule::median ? median_network(cube.members) : std::vector<Comparison>{};
  const auto& kernel = kernels<FixedRuleKernels<Real>>();
  const Index grain = ceil_div(1 << 16, (cube.members + 4) * cube.classes);
  parallel_ranges(
      cube.samples, round_up(grain, ceil_div(16, cube.classes)), [&](Index begin, Index end, int) {
        const CubeView<const Real> part{cube.at(begin), end - begin, cube.members, cube.classes};
        Buffer<double> scores(part.samples * cube.classes);
        if (rule == FixedRule::median) {
          Buffer<Real> tile(cube.members * kTileBytes / sizeof(Real));
          kernel.median(part, network.data(), std::ssize(network), tile.data(), scores.data());
        } else {
          kernel.reduce(rule, part, weights.data(), scores.data());
        }
        out.write(begin, {scores.data(), part.samples, cube.classes},
                  rule == FixedRule::product ? ScoreScale::logarithmic : ScoreScale::linear);
      });
}

}  // namespace

void apply_fixed_rule(FixedRule rule, ProbabilityView probabilities,
                      std::span<const double> member_weights, Decisions out) {
  std::visit([&](auto cube) { apply(rule, cube, member_weights, out); }, probabilities);
}

}  // namespace eoc::fusion
