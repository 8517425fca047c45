#include <algorithm>
#include <numeric>
#include <utility>

#include "eoc/checks.hpp"
#include "eoc/fusion/pair_fusion.hpp"
#include "eoc/parallel.hpp"
#include "fusion/tuple_outputs.hpp"

namespace eoc::fusion {
namespace {

// Sums by key. Time follows the keys used, and so does memory once the keys are many.
class SparseSums {
 public:
  explicit SparseSums(Index n_keys) : sums_(n_keys <= 1 << 12 ? n_keys : 0) {}

  // Adds each entry's value, scaled, under the key `first` + its label.
  void add(Index first, std::span<const CellEntry> entries, double scale) {
    if (sums_.empty()) {
      for (const CellEntry& entry : entries)
        terms_.emplace_back(first + entry.label, entry.value * scale);
    } else {
      for (const CellEntry& entry : entries) sums_[first + entry.label] += entry.value * scale;
    }
  }

  // Calls take(key, sum) by ascending key, and starts afresh.
  template <class Take>
  void drain(Take take) {
    for (Index key = 0; key < std::ssize(sums_); ++key) {
      if (sums_[key] > 0) take(key, std::exchange(sums_[key], 0));
    }
    std::ranges::sort(terms_);
    for (auto term = terms_.begin(); term != terms_.end();) {
      const Index key = term->first;
      double sum = 0;
      for (; term != terms_.end() && term->first == key; ++term) sum += term->second;
      if (sum > 0) take(key, sum);
    }
    terms_.clear();
  }

 private:
  std::vector<double> sums_;
  std::vector<std::pair<Index, double>> terms_;
};

class CrossFitter {
 public:
  CrossFitter(std::span<const CellCounter> counters, TupleLayout layout, TupleOutput output)
      : counters_(counters),
        layout_(layout),
        output_(output),
        scratch_(counters.size()),
        waiting_(counters.size()),
        in_cell_(counters.size()),
        by_label_(layout.classes),
        sums_(layout.classes * layout.classes) {}

  void add_tuple(const MemberTuple& tuple, CrossFitted& result) {
    for (std::size_t f = 0; f < counters_.size(); ++f)
      waiting_[f] = counters_[f].count(tuple, scratch_[f]);
    for (std::uint64_t cell = next_cell(); cell != kNoCell; cell = next_cell()) {
      labels_.clear();
      for (std::size_t f = 0; f < counters_.size(); ++f) {
        in_cell_[f] = take_cell(waiting_[f], cell);
        for (const CellEntry& entry : in_cell_[f]) {
          if (std::exchange(by_label_[entry.label], 1) == 0) labels_.push_back(entry.label);
        }
      }
      std::ranges::sort(labels_);
      for (const ClassCode label : labels_) by_label_[label] = 0;
      for (const auto& held_out : in_cell_) result.squares += add_held_out(cell, held_out);
    }
    const Index start = layout_.position(tuple) * layout_.classes * layout_.classes;
    sums_.drain([&](Index key, double sum) {
      result.sums.positions.push_back(start + key);
      result.sums.weights.push_back(sum);
    });
  }

 private:
  static constexpr std::uint64_t kNoCell = ~std::uint64_t{0};

  std::uint64_t next_cell() const {
    std::uint64_t cell = kNoCell;
    for (const auto& entries : waiting_)
      cell = entries.empty() ? cell : std::min(cell, entries[0].cell);
    return cell;
  }

  // Returns the weighted squares of the outputs.
  double add_held_out(std::uint64_t cell, std::span<const CellEntry> held_out) {
    if (held_out.empty()) return 0;
    for (const auto& fold : in_cell_) {
      if (fold.data() == held_out.data()) continue;
      for (const CellEntry& entry : fold) by_label_[entry.label] += entry.value;
    }
    others_.resize(labels_.size());
    std::size_t n_others = 0;
    for (const ClassCode label : labels_) {
      others_[n_others] = {cell, by_label_[label], label};
      n_others += std::exchange(by_label_[label], 0) > 0;
    }
    double squares = 0, weight = 0;
    give_output(layout_, output_, cell, std::span(others_).first(n_others),
                [&](Index said, double value) {
                  sums_.add(said * layout_.classes, held_out, value);
                  squares += value * value;
                });
    for (const CellEntry& entry : held_out) weight += entry.value;
    return weight * squares;
  }

  std::span<const CellCounter> counters_;
  TupleLayout layout_;
  TupleOutput output_;
  std::vector<CellScratch> scratch_;
  std::vector<std::span<CellEntry>> waiting_, in_cell_;
  std::vector<double> by_label_;
  std::vector<ClassCode> labels_;
  std::vector<CellEntry> others_;
  SparseSums sums_;
};

}  // namespace

CrossFitted cross_fit_tuples(std::span<const TrainingVotes> folds, int order, TupleOutput output) {
  require(!folds.empty(), "Cross-fitting needs at least one fold.");
  const TupleLayout layout = lay_out_tuples(folds[0], order);
  std::vector<CellCounter> counters;
  Index rows = 0;
  for (const TrainingVotes& fold : folds) {
    fold.check();
    require(fold.votes.cols == layout.members && fold.classes == layout.classes,
            "All folds need the same members and classes.");
    counters.emplace_back(fold, layout);
    rows += fold.votes.rows;
  }
  require_memory(48.0 * layout.tuples * std::min(rows, layout.classes * layout.classes),
                 "A rule on pairs");
  const Index grain = std::min<Index>(ceil_div(1 << 17, rows), 64);
  std::vector<Confusions> sums(ceil_div(layout.tuples, grain));
  std::vector<double> squares(sums.size());
  parallel_ranges(layout.tuples, grain, [&](Index begin, Index end, int) {
    CrossFitter fitter(counters, layout, output);
    CrossFitted part;
    MemberTuple tuple = layout.tuple(begin);
    for (Index i = begin; i < end; ++i, layout.advance(tuple)) fitter.add_tuple(tuple, part);
    sums[begin / grain] = std::move(part.sums);
    squares[begin / grain] = part.squares;
  });
  return {concatenate(sums), std::accumulate(squares.begin(), squares.end(), 0.0)};
}

}  // namespace eoc::fusion
