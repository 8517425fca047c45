#include "fusion/sparse_store.hpp"

#include <algorithm>

#include "eoc/checks.hpp"
#include "fusion/tuple_outputs.hpp"

namespace eoc::fusion {

Buckets::Buckets(const TupleLayout& layout, Occupancy occupancy) {
  const std::uint64_t cells = layout.cells_per_tuple();
  if (cells > 4 * occupancy.cells + 16) {
    while (low_bits < 16 && 4 * static_cast<double>(cells >> low_bits) > occupancy.cells)
      ++low_bits;
  }
  per_tuple = static_cast<Index>((cells - 1) >> low_bits) + 1;
}

double sparse_bytes_per_tuple(const TupleLayout& layout, Occupancy occupancy) {
  const Buckets buckets(layout, occupancy);
  const double listed = occupancy.entries - occupancy.cells + occupancy.mixed_cells;
  return 4.0 * buckets.per_tuple + (buckets.low_bits > 0 ? 6 * occupancy.cells : 0) +
         4 * occupancy.mixed_cells + 10 * listed;
}

SparseStore::SparseStore(const TableRecipe& recipe, Occupancy occupancy)
    : CellStore(recipe, sparse_bytes_per_tuple(recipe.layout, occupancy)),
      buckets_(layout_, occupancy),
      runs_(n_runs()) {
  // A run grows in its thread's draft, so that what is kept has no spare capacity.
  struct alignas(64) Draft : StoredRun {};
  std::vector<Draft> drafts(max_threads());
  const StoredRun empty;
  build(recipe, [&](const Run& run, Index i, std::span<const CellEntry> entries, int thread) {
    StoredRun& draft = drafts[thread];
    if (i == 0) draft = empty;
    require(draft.keys.size() + draft.values.size() + entries.size() < kUnseen / 2,
            "A tuple of members has too many occupied cells.");
    buckets_.low_bits == 0 ? place_cells(draft, entries) : list_cells(draft, entries);
    if (i + 1 == std::ssize(run.tuples)) runs_[run.index] = draft;
  });
}

inline SparseStore::Content SparseStore::add_content(StoredRun& stored,
                                                     std::span<const CellEntry> cell) const {
  if (is_certain(cell)) return cell[0].label;
  for (const CellEntry& entry : cell) {
    stored.labels.push_back(entry.label);
    stored.values.push_back(entry.value);
  }
  stored.list_starts.push_back(static_cast<std::uint32_t>(stored.values.size()));
  return static_cast<Content>(layout_.classes + stored.list_starts.size() - 2);
}

void SparseStore::place_cells(StoredRun& stored, std::span<const CellEntry> entries) const {
  const std::size_t first = stored.contents.size();
  stored.contents.resize(first + buckets_.per_tuple, kUnseen);
  for_each_cell(entries, [&](std::span<const CellEntry> cell) {
    stored.contents[first + cell[0].cell] = add_content(stored, cell);
  });
}

void SparseStore::list_cells(StoredRun& stored, std::span<const CellEntry> entries) const {
  const std::size_t first = stored.bucket_starts.size();
  stored.bucket_starts.resize(first + buckets_.per_tuple, 0);
  std::uint32_t* ends = stored.bucket_starts.data() + first;
  for_each_cell(entries, [&](std::span<const CellEntry> cell) {
    stored.keys.push_back(static_cast<std::uint16_t>(cell[0].cell));
    stored.contents.push_back(add_content(stored, cell));
    ends[cell[0].cell >> buckets_.low_bits] = static_cast<std::uint32_t>(stored.keys.size());
  });
  for (Index b = 0; b < buckets_.per_tuple; ++b) ends[b] = std::max(ends[b], ends[b - 1]);
}

inline SparseStore::Content SparseStore::find(const StoredRun& stored, Index tuple,
                                              std::uint64_t cell) const {
  const Index bucket = tuple * buckets_.per_tuple + (cell >> buckets_.low_bits);
  if (buckets_.low_bits == 0) return stored.contents[bucket];
  std::size_t at = stored.bucket_starts[bucket];
  std::size_t length = stored.bucket_starts[bucket + 1] - at;
  if (length == 0) return kUnseen;
  const auto key = static_cast<std::uint16_t>(cell);
  for (; length > 1; length -= length / 2)
    at += (stored.keys[at + length / 2] <= key) * (length / 2);
  return stored.keys[at] == key ? stored.contents[at] : kUnseen;
}

template <int order, class RowAt, class Visit>
void SparseStore::look_up(const Run& run, Index n_rows, RowAt row_at, Visit visit) const {
  if constexpr (order > 1) {
    if (layout_.order < order) return look_up<order - 1>(run, n_rows, row_at, visit);
  }
  const StoredRun& stored = runs_[run.index];
  const Index classes = layout_.classes;
  for (Index g = 0; g < std::ssize(run.tuples); ++g) {
    const MemberTuple tuple = run.tuples[g];
    for (Index r = 0; r < n_rows; ++r) {
      ClassCode votes[kMaxOrder] = {};
      std::uint64_t cell = 0;
      for (int k = 0; k < order; ++k) cell = cell * classes + (votes[k] = row_at(r)[tuple[k]]);
      visit(r, run.first + g, find(stored, g, cell), votes);
    }
  }
}

inline void SparseStore::add_content_to(const StoredRun& stored, Content content,
                                        const ClassCode* votes, double* scores) const {
  if (content < layout_.classes) {
    scores[content] += 1;
  } else if (content == kUnseen) {
    share_unseen(unseen_, layout_.order, votes,
                 [&](ClassCode label, double value) { scores[label] += value; });
  } else {
    const std::uint32_t* list = &stored.list_starts[content - layout_.classes];
    for (Index i = list[0]; i < list[1]; ++i) scores[stored.labels[i]] += stored.values[i];
  }
}

void SparseStore::add_run(const Run& run, std::span<const ClassCode* const> rows,
                          MatrixView<double> scores) const {
  const StoredRun& stored = runs_[run.index];
  look_up(
      run, scores.rows, [&](Index r) { return rows[r]; },
      [&](Index r, Index, Content content, const ClassCode* votes) {
        add_content_to(stored, content, votes, scores.row(r));
      });
}

void SparseStore::write_run(const Run& run, VoteView votes, CubeView<double> out) const {
  const StoredRun& stored = runs_[run.index];
  for (Index r = 0; r < votes.rows; ++r) {
    std::fill_n(out.at(r), run.tuples.size() * out.classes, 0.0);
  }
  look_up(
      run, votes.rows, [&](Index r) { return votes.row(r); },
      [&](Index r, Index tuple, Content content, const ClassCode* own) {
        add_content_to(stored, content, own, out.at(r, tuple - run.first));
      });
}

void SparseStore::write_labels(VoteView votes, MatrixView<ClassCode> out) const {
  for_each_tile(votes.rows, 2, [&](const Run& run, Index begin, Index end) {
    look_up(
        run, end - begin, [&](Index r) { return votes.row(begin + r); },
        [&](Index r, Index tuple, Content content, const ClassCode* own) {
          if (content == kUnseen) {
            share_unseen(unseen_, layout_.order, own,
                         [&](Content label, double) { content = label; });
          }
          out(begin + r, tuple) = static_cast<ClassCode>(content);
        });
  });
}

}  // namespace eoc::fusion
