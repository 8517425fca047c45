#include "kernels/decoding.hpp"

#include "kernels/simd_math.hpp"

namespace eoc {
namespace {

using Reals = Vec<double>;
constexpr int kRealLanes = kLanes<double>;
// Infinite outputs are cut to this, so that losses stay finite and can be subtracted.
constexpr double kLargestOutput = 1e100;
// Classes are compared by differences of sums, which a larger loss would drown.
constexpr double kLargestExponent = 25;

template <DecodingLoss loss>
EOC_INLINE Reals loss_of(Reals z) {
  const Reals zero{};
  if constexpr (loss == DecodingLoss::hamming) {
    return z > 0 ? zero : z < 0 ? splat(1.0) : splat(0.5);
  } else if constexpr (loss == DecodingLoss::hinge) {
    return max(zero, 1 - z);
  } else if constexpr (loss == DecodingLoss::exponential) {
    return exp(min(-z, splat(kLargestExponent)));
  } else if constexpr (loss == DecodingLoss::squared) {
    return (1 - z) * (1 - z);
  } else {
    return max(zero, -z) + log(1 + exp(min(z, -z)));
  }
}

template <DecodingLoss loss>
EOC_INLINE Reals saving_of_plus_over_minus(Reals z) {
  if constexpr (loss == DecodingLoss::logistic) return z;
  if constexpr (loss == DecodingLoss::squared) return 4 * z;
  return loss_of<loss>(-z) - loss_of<loss>(z);
}

template <DecodingLoss loss>
bool terms_for(MatrixView<const double> outputs, Index first, const std::uint8_t* has_zeros,
               double* terms) {
  const Index count = min(kDecodingTile, outputs.cols - first);
  const Reals neutral = loss_of<loss>(Reals{});
  double padded[kDecodingTile] = {};
  Vec<std::int64_t> missing{};
  for (Index column = 0; column < outputs.rows; ++column) {
    const double* tile = outputs.row(column) + first;
    if (count < kDecodingTile) {
      for (Index i = 0; i < count; ++i) padded[i] = tile[i];
      tile = padded;
    }
    const bool prefetches = first + 2 * kDecodingTile <= outputs.cols;
    for (Index i = 0; i < round_up(count, kRealLanes); i += kRealLanes) {
      if (prefetches) __builtin_prefetch(tile + kDecodingTile + i, 0, 2);
      const Reals output = load(tile + i);
      missing |= output != output;
      const Reals z = max(min(output, splat(kLargestOutput)), splat(-kLargestOutput));
      const Reals saving = saving_of_plus_over_minus<loss>(z);
      if (!has_zeros[column]) {
        store(terms + i, saving);
      } else if constexpr (loss == DecodingLoss::logistic) {
        const Reals agreeing = neutral - loss_of<loss>(max(z, -z));
        store(terms + i, agreeing + min(z, Reals{}));
        store(terms + kDecodingTile + i, agreeing - max(z, Reals{}));
      } else {
        store(terms + i, neutral - loss_of<loss>(z));
        store(terms + kDecodingTile + i, neutral - loss_of<loss>(-z));
      }
    }
    terms += kDecodingTile * (has_zeros[column] ? 2 : 1);
  }
  return lane_bits(missing) == 0;
}

bool compute_terms(MatrixView<const double> outputs, Index first, DecodingLoss loss,
                   const std::uint8_t* has_zeros, double* terms) {
  using enum DecodingLoss;
  const auto compute = loss == hamming       ? terms_for<hamming>
                       : loss == hinge       ? terms_for<hinge>
                       : loss == exponential ? terms_for<exponential>
                       : loss == squared     ? terms_for<squared>
                                             : terms_for<logistic>;
  return compute(outputs, first, has_zeros, terms);
}

void add_up_scores(const double* terms, TermLists lists, double* scores) {
  constexpr int width = kDecodingTile / kRealLanes < 8 ? kDecodingTile / kRealLanes : 8;
  for (Index i = 0; i < kDecodingTile; i += width * kRealLanes) {
    for (Index c = 0; c < lists.n_classes; ++c) {
      Reals sums[width] = {};
      for (Index t = lists.starts[c]; t < lists.starts[c + 1]; ++t) {
        const double* term = terms + lists.terms[t] * kDecodingTile + i;
#pragma GCC unroll 8
        for (int v = 0; v < width; ++v) sums[v] += load(term + v * kRealLanes);
      }
#pragma GCC unroll 8
      for (int v = 0; v < width; ++v)
        store(scores + c * kDecodingTile + i + v * kRealLanes, sums[v]);
    }
  }
}

void sum_terms(const double* terms, TermLists lists, double tie_tolerance, double* losses,
               std::int64_t* winners) {
  add_up_scores(terms, lists, losses);
  for (Index i = 0; i < kDecodingTile; i += kRealLanes) {
    double* scores = losses + i;
    Reals best = load(scores);
    for (Index c = 1; c < lists.n_classes; ++c) best = max(best, load(scores + c * kDecodingTile));
    const Reals tied = tie_tolerance * max(splat(1.0), max(best, -best));
    Vec<std::int64_t> winner{};
    for (Index c = lists.n_classes - 1; c >= 0; --c) {
      const Reals excess = best - load(scores + c * kDecodingTile);
      winner = excess <= tied ? splat<std::int64_t>(c) : winner;
      store(scores + c * kDecodingTile, excess <= tied ? Reals{} : excess);
    }
    store(winners + i, winner);
  }
}

void exponentiate(double* losses, Index n_classes, double sharpness) {
  // Only a true tie may equal the winner's probability, or the argmax would not be the winner.
  constexpr double least_gap = 1e-11;
  for (Index i = 0; i < n_classes * kDecodingTile; i += kRealLanes) {
    const Reals loss = load(losses + i);
    store(losses + i, loss > 0 ? exp(-max(sharpness * loss, splat(least_gap))) : splat(1.0));
  }
}

constexpr DecodingKernels kTable{compute_terms, sum_terms, exponentiate};

}  // namespace

template <>
const DecodingKernels& compiled_kernels<DecodingKernels, kTarget>() {
  return kTable;
}

}  // namespace eoc
