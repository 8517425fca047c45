#include "eoc/encoding.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"
#include "kernels/encoding.hpp"

namespace eoc {
namespace {

constexpr Index kItemsPerTask = 1 << 16;

// Columns stored apart are read a strip at a time, so that reads and writes both stay in cache.
constexpr Index kStripRows = 512;

Index rows_per_task(StridedView labels) {
  const bool by_column = std::abs(labels.col_stride) > std::abs(labels.row_stride);
  const Index max_rows =
      std::max(kItemsPerTask / std::max<Index>(labels.cols, 1), by_column ? kStripRows : 1);
  if (labels.rows <= max_rows) return max_rows;
  // When tasks are few, an odd one out would leave the other threads idle for much of the time.
  return ceil_div(labels.rows, round_up(ceil_div(labels.rows, max_rows), max_threads()));
}

}  // namespace

std::vector<Index> encode_labels(StridedView labels, LabelKeys keys, MatrixView<ClassCode> codes) {
  const auto& kernel = kernels<EncodingKernels>();
  const Index n_keys = std::ssize(keys.codes);
  // A sparse table nearly always answers at the first probe, which keeps branches predictable.
  int bits = 6;
  while ((Index{1} << bits) < std::min<Index>(64 * n_keys, 4 * n_keys + 16384)) ++bits;
  std::vector<std::int32_t> slots(Index{1} << bits, -1);
  LabelTable table{keys.items,   keys.codes.data(), n_keys, labels.item_size,
                   slots.data(), 64 - bits,         false};
  kernel.index_keys(&table, slots.data(), keys.integers);

  std::unordered_map<std::string_view, Index> unknown;
  std::mutex unknown_mutex;
  std::atomic<bool> too_many = false;
  parallel_ranges(labels.rows, rows_per_task(labels), [&](Index begin, Index end, int) {
    StridedView part = labels;
    part.data = labels.item(begin, 0);
    part.rows = end - begin;
    if (too_many || kernel.encode(table, part, codes.row(begin), codes.cols)) return;
    const std::lock_guard lock(unknown_mutex);
    for (Index r = begin; r < end && !too_many; ++r) {
      for (Index c = 0; c < labels.cols; ++c) {
        if (codes(r, c) != kUnknownLabel) continue;
        const std::string_view item(reinterpret_cast<const char*>(labels.item(r, c)),
                                    labels.item_size);
        Index& first = unknown.try_emplace(item, r * labels.cols + c).first->second;
        first = std::min(first, r * labels.cols + c);
      }
      if (std::ssize(unknown) > kMaxClasses) too_many = true;
    }
  });
  std::vector<Index> positions;
  for (const auto& entry : unknown) positions.push_back(entry.second);
  std::ranges::sort(positions);
  return positions;
}

}  // namespace eoc
