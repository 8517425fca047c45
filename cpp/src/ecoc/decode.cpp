#include "eoc/ecoc/decode.hpp"

#include <array>
#include <cmath>

#include "eoc/buffer.hpp"
#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"
#include "eoc/scores.hpp"
#include "kernels/decoding.hpp"

namespace eoc {
namespace {

constexpr Index kAdditionsPerTask = 1 << 16;

struct Tile {
  Index first = 0;
  Index count = 0;
  Buffer<double> terms;
  Buffer<double> losses;
  std::array<std::int64_t, kDecodingTile> winners;
};

}  // namespace

Decoder::Decoder(CodeView code, DecodingLoss loss)
    : loss_(loss), has_zeros_(code.cols), starts_{0} {
  require(code.rows >= 1 && code.rows <= kMaxClasses && code.cols >= 1 && code.cols <= INT32_MAX,
          "Cannot decode with a code of ", code.rows, " x ", code.cols, ".");
  for (Index r = 0; r < code.rows; ++r) {
    for (Index c = 0; c < code.cols; ++c) has_zeros_[c] |= code(r, c) == 0;
  }
  for (Index r = 0; r < code.rows; ++r) {
    poll_interrupt();
    n_terms_ = 0;
    for (Index c = 0; c < code.cols; ++c) {
      const auto term = static_cast<std::uint32_t>(n_terms_);
      if (code(r, c) > 0) terms_.push_back(term);
      if (code(r, c) < 0 && has_zeros_[c]) terms_.push_back(term + 1);
      n_terms_ += has_zeros_[c] ? 2 : 1;
    }
    starts_.push_back(std::ssize(terms_));
  }
}

template <class Finish>
void Decoder::for_each_tile(MatrixView<const double> outputs, Finish finish) const {
  require(outputs.rows == std::ssize(has_zeros_), "The code has ", has_zeros_.size(),
          " columns, but there are outputs for ", outputs.rows, ".");
  const auto& kernel = kernels<DecodingKernels>();
  const Index tiles_per_task = 1 + kAdditionsPerTask / (std::ssize(terms_) + 8 * n_terms_);
  std::vector<Tile> tiles(max_threads());
  parallel_ranges(
      outputs.cols, tiles_per_task * kDecodingTile, [&](Index begin, Index end, int thread) {
        Tile& tile = tiles[thread];
        tile.terms.resize(n_terms_ * kDecodingTile);
        tile.losses.resize(n_classes() * kDecodingTile);
        for (tile.first = begin; tile.first < end; tile.first += kDecodingTile) {
          tile.count = std::min(kDecodingTile, end - tile.first);
          require(kernel.compute_terms(outputs, tile.first, loss_, has_zeros_.data(),
                                       tile.terms.data()),
                  "A column's classifier returned NaN.");
          kernel.sum_terms(tile.terms.data(), {terms_.data(), starts_.data(), n_classes()},
                           kTieTolerance, tile.losses.data(), tile.winners.data());
          finish(tile);
        }
      });
}

void Decoder::predict(MatrixView<const double> outputs, std::span<ClassCode> classes) const {
  require(std::ssize(classes) == outputs.cols, "The result has the wrong length.");
  for_each_tile(outputs, [&](const Tile& tile) {
    for (Index i = 0; i < tile.count; ++i) {
      classes[tile.first + i] = static_cast<ClassCode>(tile.winners[i]);
    }
  });
}

void Decoder::predict_proba(MatrixView<const double> outputs, double sharpness,
                            MatrixView<double> probabilities) const {
  require(sharpness > 0 && std::isfinite(sharpness), "The sharpness must be positive and finite.");
  require(probabilities.rows == outputs.cols && probabilities.cols == n_classes(),
          "The result has the wrong shape.");
  for_each_tile(outputs, [&](Tile& tile) {
    kernels<DecodingKernels>().exponentiate(tile.losses.data(), n_classes(), sharpness);
    for (Index i = 0; i < tile.count; ++i) {
      const std::span row(probabilities.row(tile.first + i), n_classes());
      for (Index c = 0; c < n_classes(); ++c) row[c] = tile.losses[c * kDecodingTile + i];
      normalize_scores(row);
    }
  });
}

}  // namespace eoc
