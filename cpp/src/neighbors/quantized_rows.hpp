#pragma once

#include "neighbors/engine.hpp"

namespace eoc::neighbors {

// One subspace's training rows as small integers. Lengths here are in quantised units.
//
// Medium precision covers each feature's whole range. The others cover a ball around the medians
// that holds nearly all rows; the rows outside it are `outliers`.
struct QuantizedSubspace {
  QuantizedSubspace(const TrainingSet& training, const SearchSpec& spec, const ScanLayout& layout);

  // A query that is too long for its scores to be held is zeroed.
  void quantize_queries(const double* const* columns, Index count, QuantizedRows out) const {
    quantize(columns, count, width.query_offset, width.query_radius, out);
  }
  bool too_long(double query_squared_norm) const {
    return query_squared_norm > width.query_radius * width.query_radius;
  }

  bool scans_all_words() const { return n_leading_words == n_words; }
  Index n_blocks() const { return std::ssize(biases) / kBlockRows; }

  static constexpr ClassCode kMixedBlock = kMaxClasses;

  struct Outlier {
    double min_norm;
    std::int32_t row;
    auto operator<=>(const Outlier&) const = default;
  };

  const ScanKernels::Width& width;
  // With one neighbour, blocks of one class often settle the vote unopened. With more, the k-th
  // best block bounds the k-th best row well only if near rows are spread over the blocks.
  bool by_class;
  std::span<const std::int32_t> order;
  std::vector<Index> feature_order;
  Index n_words;
  Index n_leading_words;
  std::vector<double> centers;
  double scale;
  // No row but an outlier is further than this from its quantised form.
  double largest_error = 0;
  Buffer<std::int32_t> words;
  Buffer<std::int32_t> biases;
  Buffer<std::int32_t> leading_biases;  // empty if all words lead
  std::vector<ClassCode> block_classes;
  std::vector<Outlier> outliers;  // nearest to the centre first

 private:
  void quantize(const double* const* columns, Index count, int offset, int radius,
                QuantizedRows out) const;
  void choose_frame(const TrainingSet& training, std::span<const Index> features);
  void pack(const TrainingSet& training, std::span<const Index> features);
};

}  // namespace eoc::neighbors
