// A k-d tree with eight children to a node, in exact float64. It wins where few features matter,
// and it is the engine for data that quantisation cannot resolve.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "eoc/parallel.hpp"
#include "eoc/random.hpp"
#include "neighbors/engine.hpp"

namespace eoc::neighbors {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct TreeData {
  std::vector<TreeNode> nodes;
  Buffer<double> boxes;
  Buffer<double> points;
  std::vector<std::int32_t> rows;
};

class TreeBuilder {
 public:
  TreeBuilder(const TrainingSet& training, std::span<const Index> features)
      : n_features_(std::ssize(features)),
        stride_(training.size() | 8),
        columns_(stride_ * n_features_),
        order_(training.size()),
        spare_(training.size()) {
    for (std::int32_t row = 0; row < training.rows.rows; ++row) {
      if (training.is_usable(row)) rows_.push_back(row);
    }
    gather_columns(training.rows, rows_, features, columns_.data(), stride_);
    std::iota(order_.begin(), order_.end(), 0);
    tree_.points.reserve(training.size() * n_features_ * 5 / 4);
  }

  TreeData build() && {
    add_node(order_);
    return std::move(tree_);
  }

 private:
  // Positions in rows_. Splits keep them ascending.
  using Part = std::span<std::int32_t>;

  const double* column(Index f) const { return columns_.data() + f * stride_; }
  double* box_of(Index node) { return tree_.boxes.data() + node * n_features_ * 2 * kTreeFanout; }

  Index widest_feature(std::span<const std::int32_t> sample) const {
    Index widest = 0;
    double widest_spread = -1;
    for (Index f = 0; f < n_features_; ++f) {
      double spread = 0;
      for (std::size_t i = 1; i < sample.size(); ++i) {
        spread += std::abs(column(f)[sample[i]] - column(f)[sample[i - 1]]);
      }
      if (spread > widest_spread) widest = f, widest_spread = spread;
    }
    return widest;
  }

  // Splits near the median of the widest feature, and returns the size of the first part. Equal
  // values stay together, which keeps the boxes apart, unless that would unbalance the tree: then
  // they are split by row.
  Index split(Part part) {
    std::array<std::int32_t, 31> storage;
    const Index n = std::ssize(part), n_sample = n > 256 ? 31 : 11, step = n / n_sample;
    const std::span sample(storage.data(), n_sample);
    for (Index i = 0; i < n_sample; ++i) sample[i] = part[i * step + random_.below(step)];
    // Strided pairs compare rows that are far apart in the file.
    for (Index i = 1; i < n_sample / 2; i += 2) std::swap(sample[i], sample[n_sample - 1 - i]);
    const double* values = column(widest_feature(sample));
    const auto key = [values](std::int32_t position) {
      return std::pair(values[position], position);
    };
    std::ranges::nth_element(sample, sample.begin() + n_sample / 2, {}, key);
    auto [pivot, pivot_position] = key(sample[n_sample / 2]);
    Index n_below = 0, n_above = 0;
    for (const auto position : sample) {
      n_below += values[position] < pivot;
      n_above += values[position] > pivot;
    }
    if (4 * std::max(n_below, n_above) > n_sample)
      pivot_position = n_below >= n_above ? 0 : INT32_MAX;
    Index n_first = 0;
    for (Index i = 0; i < n; ++i) {
      const std::int32_t position = part[i];
      part[n_first] = spare_[i - n_first] = position;
      n_first +=
          (values[position] < pivot) | ((values[position] == pivot) & (position < pivot_position));
    }
    std::copy_n(spare_.begin(), n - n_first, part.begin() + n_first);
    return n_first;
  }

  Index add_node(Part whole) {
    if (whole.size() > 4096) poll_interrupt();
    std::array<Part, kTreeFanout> parts{whole};
    Index n_parts = 1;
    // Just enough children that the levels below come out full.
    Index wanted = kTreeFanout;
    if (std::ssize(whole) > kTreeFanout * kLeafRows) {
      double nodes = whole.size() / (4.5 * kLeafRows);
      while (nodes > kTreeFanout) nodes /= kTreeFanout;
      wanted = std::max<Index>(2, static_cast<Index>(std::ceil(nodes)));
    }
    for (; n_parts < wanted; ++n_parts) {
      const auto largest = std::ranges::max_element(parts, {}, &Part::size);
      if (std::ssize(*largest) <= kLeafRows) break;
      const Index n_first = split(*largest);
      std::copy_backward(largest + 1, parts.begin() + n_parts, parts.begin() + n_parts + 1);
      largest[1] = largest->subspan(n_first);
      *largest = largest->first(n_first);
    }

    const Index index = std::ssize(tree_.nodes);
    tree_.nodes.emplace_back();
    tree_.boxes.resize(tree_.boxes.size() + n_features_ * 2 * kTreeFanout);
    TreeNode node{static_cast<std::int32_t>(n_parts), {}, {}, {}};
    for (Index c = 0; c < n_parts; ++c) {
      node.lowest_row[c] = rows_[parts[c].front()];
      if (std::ssize(parts[c]) <= kLeafRows) {
        node.leaf_rows[c] = static_cast<std::int32_t>(parts[c].size());
        node.child[c] = static_cast<std::int32_t>(add_leaf(parts[c], box_of(index) + c));
      } else {
        node.child[c] = static_cast<std::int32_t>(add_node(parts[c]));
        enclose_children(node.child[c], box_of(index) + c);
      }
    }
    tree_.nodes[index] = node;
    return index;
  }

  Index add_leaf(Part part, double* box) {
    const Index first = std::ssize(tree_.rows), slots = round_up(std::ssize(part), kTreeFanout);
    for (const auto position : part) tree_.rows.push_back(rows_[position]);
    tree_.rows.resize(first + slots);
    tree_.points.resize((first + slots) * n_features_, kInfinity);
    for (Index f = 0; f < n_features_; ++f, box += 2 * kTreeFanout) {
      double* points = &tree_.points[first * n_features_ + f * slots];
      double low = kInfinity, high = -kInfinity;
      for (const auto position : part) {
        const double value = *points++ = column(f)[position];
        low = std::min(low, value);
        high = std::max(high, value);
      }
      box[0] = low;
      box[kTreeFanout] = high;
    }
    return first;
  }

  void enclose_children(Index node, double* box) {
    const double* boxes = box_of(node);
    const Index n = tree_.nodes[node].n_children;
    for (Index f = 0; f < n_features_; ++f, box += 2 * kTreeFanout, boxes += 2 * kTreeFanout) {
      box[0] = *std::min_element(boxes, boxes + n);
      box[kTreeFanout] = *std::max_element(boxes + kTreeFanout, boxes + kTreeFanout + n);
    }
  }

  Index n_features_;
  Index stride_;
  std::vector<std::int32_t> rows_;
  Buffer<double> columns_;
  std::vector<std::int32_t> order_, spare_;
  Random random_{0};
  TreeData tree_;
};

double walk_cycles(const TreeWork& work, Index n_rows, Index n_features) {
  // A tree that outgrows the last cache is read at the speed of memory, whatever the vectors.
  const bool in_memory = n_rows * n_features > (1 << 21);
  const double per_feature = in_memory ? 4 : 8.0 / kernels<NearestKernels>().lanes;
  const double cache_factor = n_rows * n_features > (1 << 17) ? 1.6 : 1;
  return cache_factor * (work.nodes * (80 + 3 * per_feature * n_features) +
                         work.leaves * (60 + 4 * per_feature * n_features)) +
         25.0 * work.candidates;
}

class Tree final : public Engine {
 public:
  Tree(const TrainingSet& training, const SearchSpec& spec)
      : spec_(spec), data_(TreeBuilder(training, spec.features).build()) {}

  Index bytes() const override { return 8 * (std::ssize(data_.points) + std::ssize(data_.boxes)); }

  double search(const QueryBatch& batch, Scratch& scratch, double budget) const override {
    const TreeView tree{data_.nodes.data(), data_.boxes.data(), data_.points.data(),
                        data_.rows.data(), std::ssize(spec_.features)};
    const auto& kernel = kernels<NearestKernels>();
    const Candidates found = scratch.candidates(2 * spec_.k + kLeafRows);
    TreeWork work;
    const auto cycles = [&] { return walk_cycles(work, std::ssize(data_.rows), tree.n_features); };
    for (Index q = 0, polled = 0; q < batch.count; ++q) {
      TreeQuery query{scratch.point_of(batch, q, tree.n_features), spec_.k, nullptr, 0};
      if (batch.row_groups) {
        query.row_groups = batch.row_groups->by_row.data();
        query.group = batch.groups[q];
      }
      kernel.search_tree(tree, query, found, work);
      scratch.keep(found, q, spec_.k);
      if (work.leaves < polled + 1000) continue;
      if (cycles() > budget) break;
      polled = work.leaves;
      poll_interrupt();
    }
    return cycles();
  }

 private:
  const SearchSpec& spec_;
  TreeData data_;
};

// How many features matter, judging by their spreads alone.
double effective_features(const TrainingSet& training, std::span<const Index> features) {
  double widest = 0, total = 0;
  for (const Index f : features) widest = std::max(widest, training.features[f].spread);
  if (widest == 0) return 1;
  for (const Index f : features) total += std::min(1.0, 2 * training.features[f].spread / widest);
  return total;
}

}  // namespace

std::unique_ptr<Engine> make_tree(const TrainingSet& training, const SearchSpec& spec) {
  return std::make_unique<Tree>(training, spec);
}

EngineCost tree_cost(const TrainingSet& training, const SearchSpec& spec) {
  // Correlated features can matter less than they seem to. So a wide subspace is estimated as if
  // it were this narrow, and the estimate is marked as speculative.
  constexpr double kAssumedFeatures = 6;
  const Index n_features = std::ssize(spec.features), n = training.size();
  const double effective = effective_features(training, spec.features);
  const double depth = std::log2(1 + n / double{kLeafRows});
  const double leaves =
      std::pow(1.3 + 0.06 * std::sqrt(spec.k), std::min(effective, kAssumedFeatures)) +
      spec.k / 12.0;
  const TreeWork estimate{Index(1 + depth / 3 + leaves / 3), Index(1 + leaves), 3 * spec.k};
  const double build = n * (30 + 10 * depth + 10.0 * n_features);
  return {build, walk_cycles(estimate, n, n_features) / 2, effective > kAssumedFeatures + 2};
}

}  // namespace eoc::neighbors
