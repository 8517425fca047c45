// Products with a block of features. Every other matrix has the kernels' padded width, of which
// `columns` count.
#pragma once

#include "eoc/fusion/linear.hpp"

namespace eoc::fusion {

Index count_rows(const Features& features);
Index count_features(const Features& features);
// The products that a row needs for each class.
Index count_active_features(const Features& features);
void check_features(const Features& features, Index n_classes);

// scores += features x coefficients, for the rows from `first` on.
void add_scores(const Features& features, Index first, MatrixView<const double> coefficients,
                MatrixView<double> scores, Index columns);

// sums += transposed features x residuals, for the rows from `first` on.
void add_gradient(const Features& features, Index first, MatrixView<const double> residuals,
                  MatrixView<double> sums, Index columns);

// Rows whose features stay in cache between the two products.
Index rows_per_product(const Features& features, Index width);

}  // namespace eoc::fusion
