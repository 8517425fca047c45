#pragma once

#include "kernels/dispatch.hpp"

namespace eoc {

inline constexpr ClassCode kUnknownLabel = 0xffff;

// An open-addressed hash table from raw items to class codes.
struct LabelTable {
  const std::byte* items;
  const ClassCode* codes;
  Index n_keys;
  Index item_size;
  const std::int32_t* slots;
  int hash_shift;
  // The keys are the integers first, first + 1, ... with codes 0, 1, ...: no look-up is needed.
  bool consecutive;
};

struct EncodingKernels {
  void (*index_keys)(LabelTable* table, std::int32_t* slots, bool integers);
  // Returns whether every label was known; the others get kUnknownLabel.
  bool (*encode)(const LabelTable& table, StridedView labels, ClassCode* codes, Index code_stride);
  ClassCode (*largest_code)(const ClassCode* codes, Index n);
  bool (*all_finite)(FeatureView rows);
};

}  // namespace eoc
