#include "neighbors/quantized_rows.hpp"

#include <algorithm>
#include <cmath>

#include "eoc/parallel.hpp"

namespace eoc::neighbors {
namespace {

constexpr Index kRowsPerPass = 64;
constexpr Index kRadiusSample = 512;

// A distance from the centre that few rows exceed, but that leaves the typical row many units long.
double typical_radius(const TrainingSet& training, std::span<const Index> features,
                      const double* center, Precision precision) {
  const Index n = std::min(kRadiusSample, training.size());
  std::vector<std::int64_t> sample(n);
  for (Index i = 0; i < n; ++i) sample[i] = training.sampled_row(i);
  std::vector<double> norms(n);
  exact_distances(training.rows, sample, features, center, norms.data());
  if (precision == Precision::coarse) return 1.1 * std::sqrt(std::ranges::max(norms));
  const auto edge = norms.end() - 1 - (n + 50) / 100;
  std::nth_element(norms.begin(), edge, norms.end());
  const auto middle = norms.begin() + (edge - norms.begin()) / 2;
  std::nth_element(norms.begin(), middle, edge);
  const double usual_radius = std::sqrt(*edge);
  // Among many features lengths vary less, and distances crowd together.
  const double max_headroom = features.size() < 64 ? 4 : 2;
  return std::clamp(64 * std::sqrt(*middle), 2 * usual_radius, max_headroom * usual_radius);
}

}  // namespace

QuantizedSubspace::QuantizedSubspace(const TrainingSet& training, const SearchSpec& spec,
                                     const ScanLayout& layout)
    : width(*layout.width),
      by_class(spec.k == 1 && spec.need != Need::rows),
      order(by_class ? training.by_class : training.interleaved),
      feature_order(layout.order),
      n_words(ceil_div(std::ssize(spec.features), width.per_word)),
      n_leading_words(layout.n_leading_words),
      words(round_up(training.size(), kBlockRows) * n_words),
      biases(round_up(training.size(), kBlockRows), kNoScore) {
  if (!scans_all_words()) leading_biases = biases;
  std::vector<Index> features;
  for (const Index position : feature_order) features.push_back(spec.features[position]);
  choose_frame(training, features);
  pack(training, features);
  for (Index first = 0; by_class && first < training.size(); first += kBlockRows) {
    const ClassCode label = training.labels[order[first]];
    const Index last = std::min(first + kBlockRows, training.size()) - 1;
    block_classes.push_back(label == training.labels[order[last]] ? label : kMixedBlock);
  }
}

void QuantizedSubspace::choose_frame(const TrainingSet& training, std::span<const Index> features) {
  const bool bytes = width.precision != Precision::fine,
             ball = width.precision != Precision::medium;
  double extent = 0;
  for (const Index f : features) {
    const FeatureSummary& summary = training.features[f];
    const double center = ball ? summary.median : summary.low / 2 + summary.high / 2;
    centers.push_back(center);
    extent = std::max({extent, summary.high - center, center - summary.low});
  }
  const double radius =
      ball ? typical_radius(training, features, centers.data(), width.precision) : 0;
  double wanted = width.row_radius / (radius > 0 ? radius : 2 * extent);
  if (bytes) {
    const double unclipped = (width.largest_value - 0.5) / extent;
    wanted = ball ? std::min(wanted, unclipped) : unclipped;
  }
  // The upper limit keeps one unit far above the differences whose squares underflow.
  scale = std::clamp(wanted, 1e-300, 1e140);
  // A value that most rows share, such as 0 in a sparse feature, then quantises without error.
  for (std::size_t i = 0; !ball && i < features.size(); ++i) {
    const double median = training.features[features[i]].median;
    centers[i] = median - std::round((median - centers[i]) * scale) / scale;
  }
}

void QuantizedSubspace::quantize(const double* const* columns, Index count, int offset, int radius,
                                 QuantizedRows out) const {
  width.quantize({columns, centers.data(), std::ssize(centers), scale, offset, n_leading_words},
                 count, out);
  for (Index i = 0; i < count; ++i) {
    if (out.squared_norms[i] <= radius * radius) continue;
    std::int32_t* lane = out.words + i / kBlockRows * n_words * kBlockRows + i % kBlockRows;
    for (Index w = 0; w < n_words; ++w) lane[w * kBlockRows] = 0;
  }
}

void QuantizedSubspace::pack(const TrainingSet& training, std::span<const Index> features) {
  constexpr Index stride = kRowsPerPass + 8;
  const Index n_features = std::ssize(features);
  Buffer<double> values(n_features * stride);
  std::vector<const double*> columns(n_features);
  for (Index f = 0; f < n_features; ++f) columns[f] = values.data() + f * stride;
  double norms[kRowsPerPass], errors[kRowsPerPass], sums[kRowsPerPass];
  double leading_norms[kRowsPerPass], leading_sums[kRowsPerPass];
  const auto bias = [&](double norm, double sum) {
    return width.encode_bias(-((static_cast<std::int32_t>(norm) + 1) / 2) -
                             width.query_offset * static_cast<std::int32_t>(sum));
  };
  double largest_squared_error = 0;
  for (Index first = 0; first < training.size(); first += kRowsPerPass) {
    if (first % (64 * kRowsPerPass) == 0) poll_interrupt();
    const auto rows = order.subspan(first, std::min(kRowsPerPass, training.size() - first));
    const Index n = std::ssize(rows), padded = round_up(n, kBlockRows);
    gather_columns(training.rows, rows, features, values.data(), stride);
    for (Index i = n; i < padded; ++i) {
      for (Index f = 0; f < n_features; ++f) values[f * stride + i] = centers[f];
    }
    quantize(columns.data(), padded, 0, width.row_radius,
             {words.data() + first * n_words, norms, errors, sums, leading_norms, leading_sums});
    for (Index i = 0; i < n; ++i) {
      if (norms[i] > width.row_radius * width.row_radius) {
        outliers.push_back({std::sqrt(norms[i]) - std::sqrt(n_features), rows[i]});
        continue;
      }
      largest_squared_error = std::max(largest_squared_error, errors[i]);
      biases[first + i] = bias(norms[i], sums[i]);
      if (!scans_all_words()) leading_biases[first + i] = bias(leading_norms[i], leading_sums[i]);
    }
  }
  largest_error = std::sqrt(largest_squared_error);
  std::sort(outliers.begin(), outliers.end());
}

}  // namespace eoc::neighbors
