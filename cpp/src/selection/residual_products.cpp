#include "selection/residual_products.hpp"

#include <cmath>
#include <numeric>

#include "eoc/parallel.hpp"

namespace eoc {

template <class Real>
ResidualProducts<Real>::ResidualProducts(CubeView<const Real> cube, const Truth& truth)
    : cube_(cube), y_(truth.y.data()), total_(double(cube.samples)) {
  if (truth.weights.empty()) return;
  // A power of two brings the weights into Real's range and keeps whole ones exact.
  const double unit = std::ldexp(1.0, std::ilogb(std::ranges::max(truth.weights)));
  for (const double weight : truth.weights) weights_.push_back(static_cast<Real>(weight / unit));
  total_ = std::accumulate(weights_.begin(), weights_.end(), 0.0);
}

template <class Real>
Residuals<Real> ResidualProducts<Real>::block(Index begin, Index end) const {
  return {{cube_.at(begin), end - begin, cube_.members, cube_.classes},
          y_ + begin,
          weights_.empty() ? nullptr : weights_.data() + begin};
}

template <class Real>
template <class Add>
std::vector<double> ResidualProducts<Real>::average(Index n_sums, Index block_size, Add add) const {
  constexpr Index kMaxRanges = 32;
  // Each range clears and hands over its own sums, which a few samples would not repay.
  const Index min_rows = std::max(std::min<Index>(256, cube_.samples / 4),
                                  ceil_div(1 << 17, cube_.members * cube_.classes));
  const Index grain = round_up(std::max(ceil_div(cube_.samples, kMaxRanges), min_rows), block_size);
  std::vector<std::vector<double>> partial(ceil_div(cube_.samples, grain));
  parallel_ranges(cube_.samples, grain, [&](Index begin, Index end, int) {
    partial[begin / grain].resize(n_sums);
    add(begin, end, partial[begin / grain].data());
  });
  std::vector<double> means = std::move(partial[0]);
  for (std::size_t range = 1; range < partial.size(); ++range) {
    for (Index i = 0; i < n_sums; ++i) means[i] += partial[range][i];
  }
  for (double& mean : means) mean /= total_;
  return means;
}

template <class Real>
std::vector<double> ResidualProducts<Real>::squares() const {
  const Index block_size = std::clamp<Index>(1024 / (cube_.members * cube_.classes), 8, 64);
  const auto& kernel = kernels<ResidualKernels<Real>>();
  Buffer<Real> class_of(round_up(cube_.members * cube_.classes, 16));
  for (Index m = 0; m < cube_.members; ++m) {
    std::iota(&class_of[m * cube_.classes], class_of.data() + (m + 1) * cube_.classes, Real{0});
  }
  return average(cube_.members, block_size, [&](Index begin, Index end, double* sums) {
    Buffer<double> squares(class_of.size());
    for (Index first = begin; first < end; first += block_size) {
      if (first / block_size % 32 == 0) poll_interrupt();
      kernel.add_squares(block(first, std::min(end, first + block_size)), class_of.data(),
                         cube_.at(cube_.samples) - cube_.at(first), squares.data());
    }
    for (Index m = 0; m < cube_.members; ++m) {
      const double* entries = &squares[m * cube_.classes];
      sums[m] = std::accumulate(entries, entries + cube_.classes, 0.0);
    }
  });
}

template <class Real>
std::vector<std::vector<double>> ResidualProducts<Real>::columns(
    std::span<const Index> members, std::span<const Index> others) const {
  const auto& kernel = kernels<ResidualKernels<Real>>();
  const Index block_size = std::clamp<Index>(320 / cube_.classes, 1, 32);
  const auto means = average(
      std::ssize(others) * kResidualColumns, block_size, [&](Index begin, Index end, double* sums) {
        std::vector<Index> offsets(block_size * (cube_.classes + 1));
        Buffer<Real> packed(offsets.size() * kResidualColumns);
        for (Index first = begin; first < end; first += block_size) {
          if (first / block_size % 8 == 0) poll_interrupt();
          kernel.add_products(
              block(first, std::min(end, first + block_size)), {others.data(), std::ssize(others)},
              {members.data(), std::ssize(members)}, {packed.data(), offsets.data()}, sums);
        }
      });
  std::vector result(members.size(), std::vector<double>(cube_.members));
  for (Index i = 0; i < std::ssize(others); ++i) {
    for (Index j = 0; j < std::ssize(members); ++j)
      result[j][others[i]] = means[i * kResidualColumns + j];
  }
  return result;
}

template class ResidualProducts<float>;
template class ResidualProducts<double>;

}  // namespace eoc
