#pragma once

#include "kernels/dispatch.hpp"

namespace eoc {

// Each row of `scores` starts with one score, or its logarithm, per class.
struct ScoreRows {
  MatrixView<const double> scores;
  Index classes;
  bool logarithms;
};

// The tie rule of eoc/scores.hpp, on many rows at once.
struct ScoreKernels {
  void (*winners)(ScoreRows rows, ClassCode* labels);
  // May work in place. Columns past the classes are left alone.
  void (*normalize)(ScoreRows rows, MatrixView<double> probabilities);
};

}  // namespace eoc
