#include "kernels/encoding.hpp"

#include "kernels/simd.hpp"

namespace eoc {
namespace {

constexpr std::uint64_t kHashFactor = 0x9e3779b97f4a7c15;

template <class Word>
EOC_INLINE Word read(const std::byte* from) {
  Word word;
  __builtin_memcpy(&word, from, sizeof word);
  return word;
}

// Items of exactly one word.
template <class Word>
struct WordItems {
  static constexpr bool kOneWord = true;
  EOC_INLINE Index size() const { return sizeof(Word); }
  EOC_INLINE Word word(const std::byte* item) const { return read<Word>(item); }
  EOC_INLINE std::uint64_t hash(const std::byte* item) const {
    const std::uint64_t bits = word(item);
    return (bits ^ bits >> 32) * kHashFactor;
  }
  EOC_INLINE bool equal(const std::byte* a, const std::byte* b) const { return word(a) == word(b); }
};

// Items of at least one word; the last word may overlap the one before.
template <class Word>
struct TextItems {
  static constexpr bool kOneWord = false;
  static constexpr Index kStep = sizeof(Word);
  Index bytes;
  EOC_INLINE Index size() const { return bytes; }
  EOC_INLINE std::uint64_t hash(const std::byte* item) const {
    std::uint64_t hash = read<Word>(item + bytes - kStep);
    for (Index i = 0; i < bytes - kStep; i += kStep) hash = hash * 0x1000193 + read<Word>(item + i);
    return (hash ^ hash >> 32) * kHashFactor;
  }
  EOC_INLINE bool equal(const std::byte* a, const std::byte* b) const {
    Word differing = read<Word>(a + bytes - kStep) ^ read<Word>(b + bytes - kStep);
    for (Index i = 0; i < bytes - kStep; i += kStep)
      differing |= read<Word>(a + i) ^ read<Word>(b + i);
    return differing == 0;
  }
};

template <class Action>
auto with_items(Index size, Action action) {
  if (size == 1) return action(WordItems<std::uint8_t>{});
  if (size == 2) return action(WordItems<std::uint16_t>{});
  if (size == 4) return action(WordItems<std::uint32_t>{});
  if (size == 8) return action(WordItems<std::uint64_t>{});
  if (size > 8) return action(TextItems<std::uint64_t>{size});
  return action(TextItems<std::uint8_t>{size});
}

// The slot that holds the item, or the empty one where it would go.
template <class Items>
EOC_INLINE std::uint64_t find_slot(const LabelTable& table, Items items, const std::byte* item) {
  std::uint64_t slot = items.hash(item) >> table.hash_shift;
  while (table.slots[slot] >= 0 &&
         !items.equal(item, table.items + table.slots[slot] * items.size())) {
    slot = (slot + 1) & (~std::uint64_t{0} >> table.hash_shift);
  }
  return slot;
}

void index_keys(LabelTable* table, std::int32_t* slots, bool integers) {
  with_items(table->item_size, [&]<class Items>(Items items) {
    table->consecutive = Items::kOneWord && integers && table->n_keys > 0;
    for (Index key = 0; key < table->n_keys; ++key) {
      const std::byte* item = table->items + key * items.size();
      slots[find_slot(*table, items, item)] = static_cast<std::int32_t>(key);
      if constexpr (Items::kOneWord) {
        using Word = decltype(items.word(item));
        table->consecutive &=
            table->codes[key] == key &&
            Word(items.word(item) - items.word(table->items)) == std::uint64_t(key);
      }
    }
  });
}

// Writes each label's distance from `first`. Returns the largest, or kUnknownLabel if one is too
// large for a code.
template <class Word>
ClassCode subtract_first(const std::byte* labels, Index n, Word first,
                         ClassCode* __restrict codes) {
  // AVX2 has no maximum of 64-bit words.
  Word any_bits = 0;
  ClassCode largest = 0;
  for (Index i = 0; i < n; ++i) {
    const Word distance = read<Word>(labels + i * sizeof(Word)) - first;
    any_bits |= distance;
    largest = max(largest, codes[i] = static_cast<ClassCode>(distance));
  }
  return std::uint64_t{any_bits} >> 16 == 0 ? largest : kUnknownLabel;
}

template <class Items>
bool encode_run(const LabelTable table, Items items, const std::byte* labels, Index stride, Index n,
                ClassCode* __restrict codes) {
  if constexpr (Items::kOneWord) {
    if (table.consecutive && stride == items.size()) {
      if (subtract_first(labels, n, items.word(table.items), codes) < table.n_keys) return true;
    }
  }
  bool known = true;
  for (Index i = 0; i < n; ++i) {
    const std::int32_t key = table.slots[find_slot(table, items, labels + i * stride)];
    codes[i] = key < 0 ? kUnknownLabel : table.codes[key];
    known &= key >= 0;
  }
  return known;
}

template <class Items>
bool encode_by_column(const LabelTable& table, Items items, StridedView labels, ClassCode* codes,
                      Index code_stride) {
  constexpr Index kRows = 512;
  constexpr Index kCols = 32;
  ClassCode tile[kCols][kRows + 32];
  bool known = true;
  for (Index row = 0; row < labels.rows; row += kRows) {
    const Index rows = min(kRows, labels.rows - row);
    for (Index col = 0; col < labels.cols; col += kCols) {
      const Index cols = min(kCols, labels.cols - col);
      for (Index c = 0; c < cols; ++c) {
        known &=
            encode_run(table, items, labels.item(row, col + c), labels.row_stride, rows, tile[c]);
      }
      for (Index r = 0; r < rows; ++r) {
        for (Index c = 0; c < cols; ++c) codes[(row + r) * code_stride + col + c] = tile[c][r];
      }
    }
  }
  return known;
}

bool encode(const LabelTable& table, StridedView labels, ClassCode* codes, Index code_stride) {
  return with_items(table.item_size, [&](auto items) {
    if (labels.cols == 1) {
      return encode_run(table, items, labels.data, labels.row_stride, labels.rows, codes);
    }
    if (labels.row_stride == labels.cols * labels.col_stride) {
      return encode_run(table, items, labels.data, labels.col_stride, labels.rows * labels.cols,
                        codes);
    }
    if (labels.row_stride == labels.item_size) {
      return encode_by_column(table, items, labels, codes, code_stride);
    }
    bool known = true;
    for (Index r = 0; r < labels.rows; ++r) {
      known &= encode_run(table, items, labels.item(r, 0), labels.col_stride, labels.cols,
                          codes + r * code_stride);
    }
    return known;
  });
}

ClassCode largest_code(const ClassCode* codes, Index n) {
  ClassCode largest = 0;
  for (Index i = 0; i < n; ++i) largest = max(largest, codes[i]);
  return largest;
}

// Adding one to an exponent of all ones carries into the sign bit.
template <class Word>
bool exponents_are_finite(StridedView rows, Word exponent) {
  if (rows.row_stride == rows.cols * rows.col_stride) rows.cols *= rows.rows, rows.rows = 1;
  Word carries = 0;
  const auto add_row = [&](const std::byte* row, Index stride) {
    for (Index c = 0; c < rows.cols; ++c)
      carries |= (read<Word>(row + c * stride) & exponent) + (exponent & -exponent);
  };
  for (Index r = 0; r < rows.rows; ++r) {
    // A constant stride lets the usual layout vectorise.
    rows.col_stride == sizeof(Word) ? add_row(rows.item(r, 0), sizeof(Word))
                                    : add_row(rows.item(r, 0), rows.col_stride);
  }
  return carries >> (8 * sizeof(Word) - 1) == 0;
}

bool all_finite(FeatureView rows) {
  return rows.item_size == sizeof(float)
             ? exponents_are_finite<std::uint32_t>(rows, 0x7f800000)
             : exponents_are_finite<std::uint64_t>(rows, 0x7ff0000000000000);
}

}  // namespace

template <>
const EncodingKernels& compiled_kernels<EncodingKernels, kTarget>() {
  static constexpr EncodingKernels table{index_keys, encode, largest_code, all_finite};
  return table;
}

}  // namespace eoc
