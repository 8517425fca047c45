// The Brier score of the averaged probabilities, halved for two classes as is usual. It is a
// quadratic form in the members' weights, whose matrix holds the products of their residuals.
#include <algorithm>
#include <numeric>
#include <optional>

#include "selection/factories.hpp"
#include "selection/quadratic_form.hpp"
#include "selection/residual_products.hpp"

namespace eoc {
namespace {

template <class Real>
class Brier final : public Objective {
 public:
  Brier(CubeView<const Real> cube, const Truth& truth)
      : Objective({.n_members = cube.members, .weighted = true}),
        products_(cube, truth),
        scale_(cube.classes == 2 ? 0.5 : 1),
        squares_(products_.squares()),
        columns_(cube.members) {}

  void score(SubsetBatch batch, std::span<double> losses) override {
    if (!form_) form_ = all_products();
    std::ranges::transform(form_->sum(batch), losses.begin(), [&](const QuadraticForm::Sums& sums) {
      return loss_of(sums.members + 2 * sums.pairs, sums.size);
    });
  }

  double score_weighted(std::span<const double> weights) override {
    double sum = 0, size = 0;
    for (Index i = 0; i < std::ssize(weights); ++i) {
      if (weights[i] == 0) continue;
      const auto& products = column(i, [&](Index other) { return -weights[other]; });
      sum += weights[i] * std::inner_product(weights.begin(), weights.end(), products.begin(), 0.0);
      size += weights[i];
    }
    return loss_of(sum, size);
  }

  std::unique_ptr<Growth> grow() override { return std::make_unique<BrierGrowth>(*this); }

 private:
  class BrierGrowth final : public Growth {
   public:
    explicit BrierGrowth(Brier& brier) : brier_(brier), increases_(brier.squares_) {}

    void score_additions(std::span<const Index> candidates, std::span<double> losses) override {
      std::ranges::transform(candidates, losses.begin(), [&](Index member) {
        return brier_.loss_of(sum_ + increases_[member], size_ + 1);
      });
    }

    void add(Index member) override {
      const auto& products = brier_.column(member, [&](Index other) { return increases_[other]; });
      sum_ += increases_[member];
      ++size_;
      for (Index i = 0; i < std::ssize(products); ++i) increases_[i] += 2 * products[i];
    }

   private:
    Brier& brier_;
    double sum_ = 0, size_ = 0;
    // What each member would add to the sum.
    std::vector<double> increases_;
  };

  double loss_of(double sum, double size) const {
    return scale_ * std::max(0.0, sum) / (size * size);
  }

  // One pass over the probabilities yields a block of columns for the price of one. The rest of the
  // block goes to the members of lowest `order`, which the caller will most likely ask for next.
  template <class Order>
  const std::vector<double>& column(Index member, Order order) {
    if (!columns_[member].empty()) return columns_[member];
    std::vector<Index> block{member};
    for (Index other = 0; other < std::ssize(columns_); ++other) {
      if (other != member && columns_[other].empty()) block.push_back(other);
    }
    const auto end = block.begin() + std::min(kResidualColumns, std::ssize(block));
    std::ranges::partial_sort(block.begin() + 1, end, block.end(), {}, order);
    block.erase(end, block.end());
    std::vector<Index> others, known;
    for (Index other = 0; other < std::ssize(columns_); ++other) {
      (columns_[other].empty() || !products_.is_symmetric() ? others : known).push_back(other);
    }
    auto found = products_.columns(block, others);
    for (std::size_t j = 0; j < block.size(); ++j) {
      for (const Index other : known) found[j][other] = columns_[other][block[j]];
      columns_[block[j]] = std::move(found[j]);
    }
    return columns_[member];
  }

  QuadraticForm all_products() const {
    QuadraticForm form(squares_, 2 * std::ranges::max(squares_));
    std::vector<Index> members(traits().n_members);
    std::iota(members.begin(), members.end(), 0);
    for (Index first = 0; first + 1 < std::ssize(members); first += kResidualColumns) {
      const auto rest = std::span(members).subspan(first);
      const auto some = rest.first(std::min(kResidualColumns, std::ssize(rest)));
      const auto found = products_.columns(some, rest);
      for (const Index i : rest) {
        for (const Index j : some) {
          if (j < i) form.set_pair(i, j, found[j - first][i]);
        }
      }
    }
    return form;
  }

  ResidualProducts<Real> products_;
  double scale_;
  std::vector<double> squares_;
  std::vector<std::vector<double>> columns_;
  std::optional<QuadraticForm> form_;
};

}  // namespace

std::unique_ptr<Objective> make_brier(ProbabilityView probabilities, const Truth& truth) {
  return make_for_precision<Brier>(probabilities, truth);
}

}  // namespace eoc
