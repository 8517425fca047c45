// A block of standardised queries, laid out for the Gaussian kernels.
#pragma once

#include "densities/qdc_model.hpp"
#include "eoc/buffer.hpp"

namespace eoc::densities {

class QueryTiles {
 public:
  QueryTiles(const QdcModel& model, const FeatureView& rows, std::span<const Index> chosen)
      : kernel_(kernels<GaussianKernels>()),
        size_(std::ssize(chosen)),
        n_columns_(model.layout.n_columns()),
        values_(round_up(size_, kTileQueries) * n_columns_) {
    for (Index q = 0; q < size_; ++q) {
      model.standardize(rows, chosen[q], &values_[place(q, 0)], kTileQueries);
    }
  }

  Index size() const { return size_; }
  double value(Index query, Index column) const { return values_[place(query, column)]; }

  // Writes the distances of at least the queries from `begin` to `end`, each at its own index.
  // `distances` has room for whole tiles.
  void measure(const Gaussian& gaussian, const Index* columns, Index begin, Index end,
               double* distances) {
    const auto needed = static_cast<std::size_t>((gaussian.size() + kFactorBlock) * kTileQueries);
    if (scratch_.size() < needed) scratch_.resize(needed);
    const PackedGaussian packed = gaussian.packed(columns);
    for (Index first = begin - begin % kTileQueries; first < end; first += kTileQueries) {
      kernel_.distances(packed, &values_[place(first, 0)], std::min(kTileQueries, end - first),
                        scratch_.data(), distances + first);
    }
  }

 private:
  Index place(Index query, Index column) const {
    return (query / kTileQueries * n_columns_ + column) * kTileQueries + query % kTileQueries;
  }

  const GaussianKernels& kernel_;
  Index size_;
  Index n_columns_;
  Buffer<double> values_;
  Buffer<double> scratch_;
};

}  // namespace eoc::densities
