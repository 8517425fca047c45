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

class LabelEncoder {
 public:
  LabelEncoder(LabelKeys keys, Index item_size) : kernel_(kernels<EncodingKernels>()) {
    const Index n_keys = std::ssize(keys.codes);
    // A sparse table nearly always answers at the first probe, which keeps branches predictable.
    int bits = 6;
    while ((Index{1} << bits) < std::min<Index>(64 * n_keys, 4 * n_keys + 16384)) ++bits;
    slots_.assign(Index{1} << bits, -1);
    table_ = {keys.items, keys.codes.data(), n_keys, item_size, slots_.data(), 64 - bits, false};
    kernel_.index_keys(&table_, slots_.data(), keys.integers);
  }

  bool encode(StridedView labels, Index begin, Index end, ClassCode* codes) const {
    labels.data = labels.item(begin, 0);
    labels.rows = end - begin;
    return kernel_.encode(table_, labels, codes, labels.cols);
  }

 private:
  const EncodingKernels& kernel_;
  std::vector<std::int32_t> slots_;
  LabelTable table_;
};

}  // namespace

std::vector<Index> encode_labels(StridedView labels, LabelKeys keys, MatrixView<ClassCode> codes) {
  const LabelEncoder encoder(keys, labels.item_size);
  std::unordered_map<std::string_view, Index> unknown;
  std::mutex unknown_mutex;
  std::atomic<bool> too_many = false;
  parallel_ranges(labels.rows, rows_per_task(labels), [&](Index begin, Index end, int) {
    if (too_many) return;
    if (encoder.encode(labels, begin, end, codes.row(begin))) return;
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

void decode_labels(VoteView codes, MatrixView<const std::byte> items, std::byte* labels) {
  require_codes(codes, items.rows);
  const auto& kernel = kernels<EncodingKernels>();
  parallel_ranges(codes.size(), kItemsPerTask, [&](Index begin, Index end, int) {
    kernel.decode(codes.data + begin, end - begin, items, labels + begin * items.cols);
  });
}

}  // namespace eoc
