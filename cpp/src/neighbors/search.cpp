#include <cmath>
#include <numeric>

#include "eoc/checks.hpp"
#include "neighbors/subspace_searches.hpp"

namespace eoc {

using namespace neighbors;

namespace {

class ListHandler final : public ResultHandler {
 public:
  ListHandler(MatrixView<std::int64_t> rows, MatrixView<double> distances)
      : rows_(rows), distances_(distances) {}

  void begin(Index first_query, Index n_queries) override {
    first_ = first_query;
    size_ = n_queries * rows_.cols;
  }

  void take(Index, const Scratch& found) override {
    std::copy_n(found.rows.data(), size_, rows_.row(first_));
    std::transform(found.distances.data(), found.distances.data() + size_, distances_.row(first_),
                   [](double squared) { return std::sqrt(squared); });
  }

 private:
  MatrixView<std::int64_t> rows_;
  MatrixView<double> distances_;
  Index first_ = 0, size_ = 0;
};

SearchSpec whole_space(Index n_features, Index k) {
  SearchSpec spec{std::vector<Index>(n_features), k, Need::rows};
  std::iota(spec.features.begin(), spec.features.end(), 0);
  return spec;
}

}  // namespace

struct NeighborSearch::State {
  State(FeatureView rows, Index k)
      : training(rows, std::vector<ClassCode>(rows.rows), {}),
        searches(training, {whole_space(rows.cols, k)}) {}

  TrainingSet training;
  SubspaceSearches searches;
};

NeighborSearch::NeighborSearch(FeatureView rows, Index k) : state_(new State(rows, k)) {}

NeighborSearch::~NeighborSearch() = default;

Index NeighborSearch::k() const { return state_->searches.spec(0).k; }

std::string NeighborSearch::last_engine() const { return state_->searches.last_engines().front(); }

void NeighborSearch::find(FeatureView queries, LeftOutGroups left_out,
                          MatrixView<std::int64_t> rows, MatrixView<double> distances) const {
  require(rows.rows == queries.rows && rows.cols == k() && distances.rows == rows.rows &&
              distances.cols == rows.cols,
          "Neighbours need shape (", queries.rows, ", ", k(), ").");
  state_->searches.run(queries, left_out, 0,
                       [&] { return std::make_unique<ListHandler>(rows, distances); });
}

}  // namespace eoc
