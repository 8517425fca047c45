// With far fewer rows than features, a penalised linear model's coefficients are a combination of
// the rows. Coordinates that keep the rows' products then give the same model for much less work.
#pragma once

#include <vector>

#include "eoc/fusion/linear.hpp"

namespace eoc::fusion {

class RowSpace {
 public:
  // Whether finding the coordinates costs less than it saves in fitting this many classes.
  static bool pays(const Features& features, Index classes);

  // The features must outlive this.
  RowSpace(const Features& features, Index classes);

  // False if the rows' products overflow, or are all zero.
  bool is_usable() const { return usable_; }
  MatrixView<const double> coordinates() const { return {coordinates_.data(), rows_, rows_}; }
  // From coefficients of the coordinates to those of the features, with a column for each class.
  void expand(MatrixView<const double> coefficients, MatrixView<double> expanded) const;

 private:
  const Features& features_;
  Index rows_;
  // The Cholesky factor of the rows' products.
  std::vector<double> coordinates_;
  bool usable_ = false;
};

}  // namespace eoc::fusion
