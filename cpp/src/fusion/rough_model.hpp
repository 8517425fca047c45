// A linear model in single precision, which is twice as fast and settles most rows' labels.
#pragma once

#include <span>
#include <vector>

#include "eoc/fusion/linear.hpp"

namespace eoc::fusion {

class RoughModel {
 public:
  // Whether this much work repays the conversion of the coefficients.
  static bool pays(Index rows, Index classes) { return rows >= 192 && classes >= 32; }

  explicit RoughModel(const LinearModel& model);

  // Labels the rows whose best class leads by more than rounding can explain; returns the others.
  template <class Real>
  std::vector<Index> label_clear_rows(MatrixView<const Real> rows, ClassCode* labels) const;

 private:
  bool leads_clearly(const float* products, double row_length, ClassCode& leader) const;

  Index features_;
  Index width_;
  std::span<const double> intercepts_;
  LargeArray<float> panels_;
  // The greatest length of one class's coefficients.
  double longest_;
};

}  // namespace eoc::fusion
