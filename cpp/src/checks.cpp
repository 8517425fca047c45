#include "eoc/checks.hpp"

#include <atomic>
#include <cmath>
#include <iomanip>

#include "eoc/parallel.hpp"
#include "eoc/resources.hpp"
#include "kernels/encoding.hpp"

namespace eoc {

void require_class_count(Index n_classes) {
  require(n_classes >= 1 && n_classes <= kMaxClasses,
          "The number of classes must be between 1 and ", kMaxClasses, "; got ", n_classes, ".");
}

void require_codes(std::span<const ClassCode> codes, Index n_classes) {
  require_class_count(n_classes);
  const auto& kernel = kernels<EncodingKernels>();
  parallel_ranges(std::ssize(codes), 1 << 20, [&](Index begin, Index end, int) {
    const Index largest = kernel.largest_code(codes.data() + begin, end - begin);
    require(largest < n_classes, "Class code ", largest, " is out of range for ", n_classes,
            " classes.");
  });
}

void require_codes(VoteView votes, Index n_classes) {
  require_codes(std::span(votes.data, votes.size()), n_classes);
}

double require_weights(std::span<const double> weights, Index length) {
  if (weights.empty()) return static_cast<double>(length);
  require(std::ssize(weights) == length, "Expected ", length, " weights; got ", weights.size(),
          ".");
  double total = 0;
  bool negative = false;
  for (const double weight : weights) {
    total += weight;
    negative |= weight < 0;
  }
  require(!negative && total > 0 && std::isfinite(total),
          "Weights must not be negative, and their sum must be positive and finite.");
  return total;
}

bool all_finite(FeatureView rows) {
  if (std::abs(rows.col_stride) > std::abs(rows.row_stride) && rows.rows > 1) {
    std::swap(rows.rows, rows.cols);
    std::swap(rows.row_stride, rows.col_stride);
  }
  const auto& kernel = kernels<EncodingKernels>();
  std::atomic<bool> finite = true;
  parallel_ranges(rows.rows, (1 << 16) / (rows.cols + 1), [&](Index begin, Index end, int) {
    FeatureView part = rows;
    part.data = rows.item(begin, 0);
    part.rows = end - begin;
    if (!kernel.all_finite(part)) finite = false;
  });
  return finite;
}

void require_memory(double bytes, std::string_view what) {
  // Asking the system takes longer than a small call does.
  if (bytes < 1 << 24) return;
  const auto [available, limit] = available_memory();
  if (bytes <= available) return;
  fail(what, " would need ", std::setprecision(3), bytes / 1e9, " GB; the limit is this ",
       limit != physical_memory() ? "process's " : "machine's ", limit / 1e9,
       " GB of memory, of which ", available / 1e9, " GB are left.");
}

}  // namespace eoc
