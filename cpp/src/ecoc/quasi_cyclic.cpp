// Multiplying by x modulo a polynomial sorts a linear code's possible columns into orbits. A union
// of orbits is a quasi-cyclic code; the cyclic codes, BCH among them, are single orbits. Words in
// one orbit weigh the same, so the search is small, and it finds many of the best codes known.
#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <numeric>

#include "ecoc/linear.hpp"
#include "eoc/parallel.hpp"
#include "eoc/random.hpp"

namespace eoc {
namespace {

constexpr int kMinDimension = 5;
constexpr int kMaxDimension = 12;
constexpr int kMaxOrder = 255;
constexpr Index kMaxOrbits = 200;
constexpr Index kMaxLength = 512;
constexpr Index kWorkPerRing = 4'000'000;
constexpr int kSwapsPerOrbit = 3;

using Orbit = std::vector<std::uint32_t>;

// Polynomials over GF(2), modulo x^dimension + `tail`.
struct Ring {
  int dimension;
  std::uint32_t tail;

  std::uint32_t times_x(std::uint32_t v) const {
    const std::uint32_t top = 1u << (dimension - 1);
    return v & top ? (v ^ top) << 1 ^ tail : v << 1;
  }

  // The transposed map, which acts on messages.
  std::uint32_t shift_message(std::uint32_t u) const {
    return u >> 1 | std::uint32_t{parity(u & tail)} << (dimension - 1);
  }

  int order() const {
    int order = 1;
    for (std::uint32_t v = times_x(1); v != 1 && order <= kMaxOrder; v = times_x(v)) ++order;
    return order;
  }

  template <auto step>
  std::vector<Orbit> orbits() const {
    std::vector<Orbit> orbits;
    std::vector<bool> seen(std::size_t{1} << dimension);
    for (std::uint32_t start = 1; start < seen.size(); ++start) {
      if (!seen[start]) orbits.emplace_back();
      for (std::uint32_t v = start; !seen[v]; v = (this->*step)(v)) {
        seen[v] = true;
        orbits.back().push_back(v);
      }
    }
    return orbits;
  }
};

// Rings of one order are often equivalent, so a few of each are enough.
std::vector<Ring> promising_rings() {
  std::vector<Ring> rings;
  for (int dimension = kMinDimension; dimension <= kMaxDimension; ++dimension) {
    const int rings_per_order = dimension <= 10 ? 3 : 1;
    std::map<int, int> taken;
    for (std::uint32_t tail = 1; tail < 1u << dimension; tail += 2) {
      const Ring ring{dimension, tail};
      const int order = ring.order();
      if (order > kMaxOrder || (Index{1} << dimension) > kMaxOrbits * order) continue;
      if (taken[order]++ < rings_per_order) rings.push_back(ring);
    }
  }
  return rings;
}

// 1.75^exponent, clamped so that products neither overflow nor turn subnormal.
float steepness(Index exponent) {
  constexpr int limit = 60;
  static constexpr auto powers = [] {
    std::array<float, 2 * limit + 1> table{};
    table[limit] = 1;
    for (int i = 1; i <= limit; ++i) {
      table[limit + i] = table[limit + i - 1] * 1.75f;
      table[limit - i] = table[limit - i + 1] / 1.75f;
    }
    return table;
  }();
  return powers[std::clamp<Index>(exponent, -limit, limit) + limit];
}

// Grows codes an orbit at a time, each time taking the one that most helps the lightest words.
class OrbitSearch {
 public:
  explicit OrbitSearch(Ring ring)
      : ring_(ring), random_(ring.tail, ring.dimension), orbits_(ring.orbits<&Ring::times_x>()) {
    std::ranges::stable_sort(orbits_, std::greater{}, &Orbit::size);
    n_full_ = std::ranges::count(orbits_, orbits_[0].size(), &Orbit::size);
    const std::vector<Orbit> messages = ring.orbits<&Ring::shift_message>();
    n_messages_ = std::ssize(messages);
    for (const Orbit& orbit : orbits_) {
      for (const Orbit& message : messages) {
        const auto odd = [&](std::uint32_t column) { return parity(column & message[0]); };
        gains_.push_back(static_cast<int>(std::ranges::count_if(orbit, odd)));
      }
    }
    for (Index m = 0; m < n_messages_; ++m) {
      for (Index o = 0; o < n_full_; ++o) {
        factors_.push_back(steepness(std::ssize(orbits_[o]) - 2 * gains_[o * n_messages_ + m]));
      }
    }
  }

  std::vector<LinearCode> run() {
    const Index longest = std::min(kMaxLength, Index{1} << (ring_.dimension - 1));
    // Short codes are cheap and the most used, so they get the most attempts.
    for (int attempt = 0; work_ < kWorkPerRing; ++attempt) {
      grow(attempt == 0 ? longest : std::min<Index>(longest, 32 << random_.below(3)));
    }
    std::vector<LinearCode> codes;
    for (auto& [distance, code] : shortest_) codes.push_back(std::move(code));
    return codes;
  }

 private:
  void grow(Index length) {
    chosen_.clear();
    weights_.assign(n_messages_, 0);
    length_ = 0;
    const Index n_short = std::ssize(orbits_) - n_full_;
    for (Index o = n_full_; o < std::ssize(orbits_); ++o) {
      if (random_.below(n_short + 1) == 0) toggle(o);
    }
    const Index n_fixed = std::ssize(chosen_);
    toggle(random_.below(n_full_));
    while (length_ < length && std::ssize(chosen_) - n_fixed + 1 < n_full_) {
      toggle(most_helpful(-1));
      for (int swap = 0; swap < kSwapsPerOrbit; ++swap) {
        const Index dropped = chosen_[n_fixed + random_.below(std::ssize(chosen_) - n_fixed - 1)];
        toggle(dropped);
        toggle(most_helpful(dropped));
      }
    }
  }

  Index most_helpful(Index barred) {
    costs_.assign(n_full_, 0);
    for (Index m = 0; m < n_messages_; ++m) {
      const float urgency = steepness(2 * (lightest_ - weights_[m]));
      const float* factors = &factors_[m * n_full_];
      for (Index o = 0; o < n_full_; ++o) costs_[o] += urgency * factors[o];
    }
    work_ += n_messages_ * (n_full_ + 16);
    constexpr float never = std::numeric_limits<float>::infinity();
    for (const Index o : chosen_) {
      if (o < n_full_) costs_[o] = never;
    }
    if (barred >= 0) costs_[barred] = never;
    return std::ranges::min_element(costs_) - costs_.begin();
  }

  void toggle(Index orbit) {
    const int sign = std::erase(chosen_, orbit) ? -1 : 1;
    if (sign > 0) chosen_.push_back(orbit);
    length_ += sign * std::ssize(orbits_[orbit]);
    for (Index m = 0; m < n_messages_; ++m) weights_[m] += sign * gains_[orbit * n_messages_ + m];
    lightest_ = std::ranges::min(weights_);
    work_ += 8 * n_messages_ + 500;
    if (lightest_ > 0) record();
  }

  void record() {
    LinearCode& best = shortest_[lightest_];
    if (!best.columns.empty() && std::ssize(best.columns) <= length_) return;
    best = {ring_.dimension, lightest_, {}};
    for (const Index o : chosen_) {
      best.columns.insert(best.columns.end(), orbits_[o].begin(), orbits_[o].end());
    }
  }

  Ring ring_;
  Random random_;
  std::vector<Orbit> orbits_;  // Those of full size come first.
  Index n_full_ = 0;
  Index n_messages_ = 0;
  std::vector<int> gains_;      // Orbits x messages: the weight that the orbit adds to the word.
  std::vector<float> factors_;  // Messages x full orbits: what that does to the word's urgency.

  std::vector<Index> chosen_;
  std::vector<int> weights_;
  std::vector<float> costs_;
  Index length_ = 0;
  int lightest_ = 0;
  Index work_ = 0;
  std::map<int, LinearCode> shortest_;
};

}  // namespace

std::vector<LinearCode> search_quasi_cyclic_codes() {
  const std::vector<Ring> rings = promising_rings();
  std::vector<std::vector<LinearCode>> found(rings.size());
  parallel_for(std::ssize(rings), [&](Index i, int) { found[i] = OrbitSearch(rings[i]).run(); });
  std::vector<LinearCode> codes;
  for (auto& some : found) std::ranges::move(some, std::back_inserter(codes));
  return codes;
}

}  // namespace eoc
