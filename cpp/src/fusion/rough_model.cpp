#include "fusion/rough_model.hpp"

#include "eoc/buffer.hpp"
#include "eoc/scores.hpp"
#include "kernels/linear.hpp"

namespace eoc::fusion {
namespace {

// Products are summed apart for this many features at a time, which limits their rounding error.
constexpr Index kDepth = 256;
// Rows and coefficients shorter than this cannot overflow, and what underflows is far below a tie.
constexpr double kLongestSafe = 1e15;

}  // namespace

RoughModel::RoughModel(const LinearModel& model)
    : features_(model.n_features()),
      width_(round_up(model.n_classes(), kRoughColumns)),
      intercepts_(model.intercepts()),
      panels_(make_large_array<float>(features_ * width_)) {
  std::vector<double> squares(width_);
  parallel_ranges(width_, 8 * kRoughColumns, [&](Index begin, Index end, int) {
    for (Index f = 0; f < features_; ++f) {
      for (Index first = begin; first < end; first += kRoughColumns) {
        const double* from = model.coefficients(f) + first;
        float* to = &panels_[first * features_ + f * kRoughColumns];
        const Index n = std::min(kRoughColumns, model.n_classes() - first);
        for (Index c = 0; c < n; ++c) {
          to[c] = static_cast<float>(from[c]);
          squares[first + c] += from[c] * from[c];
        }
        std::fill(to + n, to + kRoughColumns, 0.0f);
      }
    }
  });
  longest_ = std::sqrt(std::ranges::max(squares));
}

// A term is rounded twice on conversion, once as a product, and once for each addition that it
// takes part in. By Cauchy and Schwarz, the terms' sizes sum to at most the two lengths' product.
bool RoughModel::leads_clearly(const float* products, double row_length, ClassCode& leader) const {
  double first = -HUGE_VAL, second = -HUGE_VAL;
  for (Index c = 0; c < std::ssize(intercepts_); ++c) {
    const double score = intercepts_[c] + products[c];
    if (score <= second) continue;
    if (score > first) leader = static_cast<ClassCode>(c);
    second = std::min(first, score);
    first = std::max(first, score);
  }
  const double roundings = (kDepth + ceil_div(features_, kDepth) + 4) * 0x1p-24;
  const double error = roundings / (1 - roundings) * row_length * longest_;
  // Covers a tie, and the rounding of the exact path.
  const double tie =
      (2 * kTieTolerance + features_ * 0x1p-50) * (1 + std::abs(first) + row_length * longest_);
  return row_length < kLongestSafe && longest_ < kLongestSafe && roundings < 0.5 &&
         first - second > 2 * error + tie;
}

template <class Real>
std::vector<Index> RoughModel::label_clear_rows(MatrixView<const Real> rows,
                                                ClassCode* labels) const {
  const auto& kernel = kernels<LinearKernels<Real>>();
  const Index height = round_up(rows.rows, kRoughRows);
  Buffer<float> slice(height * kDepth), products(height * width_);
  std::vector<double> squares(rows.rows);
  for (Index k = 0; k < features_; k += kDepth) {
    const Index depth = std::min(kDepth, features_ - k);
    for (Index r = 0; r < rows.rows; ++r) {
      squares[r] += kernel.narrow(rows.row(r) + k, depth, &slice[r * depth]);
    }
    for (Index first = 0; first < width_; first += kRoughColumns) {
      kernel.add_rough_product({slice.data(), height, depth},
                               &panels_[first * features_ + k * kRoughColumns], &products[first],
                               width_);
    }
    poll_interrupt();
  }
  std::vector<Index> open;
  for (Index r = 0; r < rows.rows; ++r) {
    if (!leads_clearly(&products[r * width_], std::sqrt(squares[r]), labels[r])) open.push_back(r);
  }
  return open;
}

template std::vector<Index> RoughModel::label_clear_rows(MatrixView<const float>, ClassCode*) const;
template std::vector<Index> RoughModel::label_clear_rows(MatrixView<const double>,
                                                         ClassCode*) const;

}  // namespace eoc::fusion
