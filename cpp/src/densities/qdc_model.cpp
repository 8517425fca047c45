#include "densities/qdc_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "densities/scatter.hpp"
#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"

namespace eoc::densities {
namespace {

constexpr Index kColumnsPerTask = 16;
// Far enough to decide any comparison, and near enough that no distance overflows.
constexpr double kFarthest = 1e60;

// Values are divided by their column's range first, so that no square overflows.
void measure_columns(QdcModel& model, Index begin, Index end) {
  const PoolLayout& layout = model.layout;
  const auto for_each_value = [&](auto visit) {
    for (Index p = 0; p < layout.n_positions(); ++p) {
      if (p % 65536 == 65535) poll_interrupt();
      for (Index j = begin; j < end; ++j) {
        visit(j - begin, model.training_rows(layout.rows[p], layout.features[j]),
              layout.weights[p]);
      }
    }
  };
  const double total = std::accumulate(layout.weights.begin(), layout.weights.end(), 0.0);
  double means[kColumnsPerTask] = {}, squares[kColumnsPerTask] = {};
  double firsts[kColumnsPerTask] = {}, ranges[kColumnsPerTask] = {}, units[kColumnsPerTask] = {};
  for (Index j = begin; j < end; ++j) {
    firsts[j - begin] = model.training_rows(layout.rows[0], layout.features[j]);
  }
  const double fraction = 1 / total;
  for_each_value([&](Index j, double value, double weight) {
    means[j] += weight * fraction * (value - firsts[j]);
    ranges[j] = std::max(ranges[j], std::abs(value - firsts[j]));
  });
  for (Index j = 0; j < end - begin; ++j) {
    require(std::isfinite(means[j]), "Feature ", layout.features[begin + j],
            " contains NaN or infinity, or its range overflows float64.");
    means[j] += firsts[j];
    units[j] = ranges[j] > 1e-290 ? 1 / ranges[j] : 0;
  }
  for_each_value([&](Index j, double value, double weight) {
    const double deviation = (value - means[j]) * units[j];
    squares[j] += weight * fraction * deviation * deviation;
  });
  for (Index j = 0; j < end - begin; ++j) {
    model.centers[begin + j] = means[j];
    model.inverse_scales[begin + j] = squares[j] > 0 ? units[j] / std::sqrt(squares[j]) : 0;
  }
}

QdcModel::Member varying_columns(const Subspace& columns, const std::vector<double>& scales) {
  QdcModel::Member member;
  std::ranges::copy_if(columns, std::back_inserter(member.columns),
                       [&](Index column) { return scales[column] > 0; });
  member.size = std::ssize(member.columns);
  member.columns.resize(round_up(member.size, kFactorBlock));
  return member;
}

bool prefers_low_rank(Index n_rows, Index size) { return 2 * n_rows < size; }

// Fits one class for any member.
class ClassFitter {
 public:
  ClassFitter() = default;

  ClassFitter(const QdcModel& model, Index c)
      : model_(&model),
        first_(model.layout.class_starts[c]),
        n_rows_(model.layout.class_size(c)),
        mean_(Vector::Zero(model.layout.n_columns())) {
    Vector point(mean_.size());
    for (Index p = first_; p < first_ + n_rows_; ++p) {
      if (p % 4096 == 4095) poll_interrupt();
      model.standardize(model.training_rows, model.layout.rows[p], point.data());
      mean_ += model.layout.weights[p] * point;
      weight_ += model.layout.weights[p];
    }
    if (n_rows_ > 0) mean_ /= weight_;
  }

  // One scatter of all columns serves every member, where that is less work than one each. It is
  // summed in parts, so that a large class is shared among threads.
  Index plan_shared_scatter(double member_cells) {
    const Index size = mean_.size();
    if (static_cast<double>(size) * size > member_cells || prefers_low_rank(n_rows_, size))
      return 0;
    parts_.resize(std::clamp<Index>(n_rows_ / std::max<Index>(4096, 8 * size), 1, 16));
    return std::ssize(parts_);
  }

  void sum_part(Index part) {
    std::vector<Index> all(mean_.size());
    std::iota(all.begin(), all.end(), 0);
    const Index n_parts = std::ssize(parts_);
    parts_[part] = scatter(all, n_rows_ * part / n_parts, n_rows_ * (part + 1) / n_parts);
  }

  Gaussian fit(std::span<const Index> columns) const {
    if (n_rows_ == 0) return {};
    const Index size = std::ssize(columns);
    Vector mean(size);
    for (Index j = 0; j < size; ++j) mean[j] = mean_[columns[j]];
    if (prefers_low_rank(n_rows_, size)) {
      Matrix deviations(size, n_rows_);
      for (Index i = 0; i < n_rows_; ++i) deviate(i, columns, deviations.col(i).data());
      return Gaussian::from_deviations(mean, deviations, weight_, model_->ridge);
    }
    Matrix matrix = parts_.empty() ? scatter(columns, 0, n_rows_) : shared_scatter(columns);
    matrix.diagonal().array() += model_->ridge;
    return Gaussian::from_matrix(mean, std::move(matrix), weight_, model_->ridge);
  }

 private:
  void deviate(Index i, std::span<const Index> columns, double* out) const {
    const PoolLayout& layout = model_->layout;
    const double root = std::sqrt(layout.weights[first_ + i]);
    const Index row = layout.rows[first_ + i];
    for (const Index j : columns) {
      const double centered = model_->training_rows(row, layout.features[j]) - model_->centers[j];
      *out++ = root * (centered * model_->inverse_scales[j] - mean_[j]);
    }
  }

  Matrix scatter(std::span<const Index> columns, Index begin, Index end) const {
    return accumulate_scatter(end - begin, std::ssize(columns),
                              [&](Index i, double* out) { deviate(begin + i, columns, out); });
  }

  Matrix shared_scatter(std::span<const Index> columns) const {
    const Index size = std::ssize(columns);
    Matrix matrix = Matrix::Zero(size, size);
    for (const Matrix& part : parts_) {
      for (Index j = 0; j < size; ++j) {
        for (Index i = j; i < size; ++i) {
          matrix(i, j) += part(std::max(columns[i], columns[j]), std::min(columns[i], columns[j]));
        }
      }
    }
    return matrix;
  }

  const QdcModel* model_ = nullptr;
  Index first_ = 0;
  Index n_rows_ = 0;
  double weight_ = 0;
  Vector mean_;
  std::vector<Matrix> parts_;
};

void require_room(const QdcModel& model) {
  double bytes = 0;
  for (const auto& member : model.members) {
    for (Index c = 0; c < model.layout.n_classes; ++c) {
      const Index rows = std::min(model.layout.class_size(c), member.size / 2) + kFactorBlock;
      bytes += sizeof(Gaussian) + 8.0 * static_cast<double>(rows * member.size);
    }
  }
  require_memory(bytes, "The pool's covariance matrices");
}

void fit_gaussians(QdcModel& model) {
  const Index n_classes = model.layout.n_classes;
  std::vector<ClassFitter> fitters(n_classes);
  parallel_for(n_classes, [&](Index c, int) { fitters[c] = ClassFitter(model, c); });

  double member_cells = 0;
  for (const auto& member : model.members) member_cells += std::pow(member.size, 2);
  std::vector<std::pair<Index, Index>> parts;
  for (Index c = 0; c < n_classes; ++c) {
    for (Index part = fitters[c].plan_shared_scatter(member_cells); part-- > 0;) {
      parts.emplace_back(c, part);
    }
  }
  parallel_for(std::ssize(parts),
               [&](Index i, int) { fitters[parts[i].first].sum_part(parts[i].second); });

  model.gaussians.resize(model.layout.n_members() * n_classes);
  parallel_for(std::ssize(model.gaussians), [&](Index i, int) {
    const auto& member = model.members[i / n_classes];
    model.gaussians[i] = fitters[i % n_classes].fit(std::span(member.columns).first(member.size));
  });
}

}  // namespace

QdcModel::QdcModel(const TrainingSet& training, const std::vector<Subspace>& subspaces,
                   double regularization)
    : training_rows(training.rows),
      layout(training, subspaces),
      ridge(regularization),
      centers(layout.n_columns()),
      inverse_scales(layout.n_columns()) {
  require(ridge >= 1e-6 && ridge <= 1e12, "regularization must be between 1e-06 and 1e+12; got ",
          ridge, ".");
  parallel_ranges(layout.n_columns(), kColumnsPerTask,
                  [&](Index begin, Index end, int) { measure_columns(*this, begin, end); });
  for (const Subspace& columns : layout.member_columns) {
    members.push_back(varying_columns(columns, inverse_scales));
  }
  require_room(*this);
  fit_gaussians(*this);
}

void QdcModel::standardize(const FeatureView& rows, Index row, double* out, Index stride) const {
  for (Index j = 0; j < layout.n_columns(); ++j) {
    const double value = (rows(row, layout.features[j]) - centers[j]) * inverse_scales[j];
    out[j * stride] = std::max(-kFarthest, std::min(kFarthest, value));
  }
}

}  // namespace eoc::densities
