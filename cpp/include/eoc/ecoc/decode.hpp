// From the columns' outputs to classes, by the least total loss against each class's word.
#pragma once

#include <span>

#include "eoc/ecoc/code.hpp"

namespace eoc {

// The loss of z, a column's output times the class's entry in that column:
enum class DecodingLoss {
  hamming,      // (1 - sign z) / 2
  hinge,        // max(0, 1 - z)
  exponential,  // exp(-z)
  squared,      // (1 - z)^2
  logistic,     // log(1 + exp(-z)), the negative log-likelihood if the outputs are log-odds
};

// `outputs` is columns x samples. Each call throws if one is NaN.
class Decoder {
 public:
  Decoder(CodeView code, DecodingLoss loss);

  void predict(MatrixView<const double> outputs, std::span<ClassCode> classes) const;
  // Samples x classes, in proportion to exp(-sharpness x total loss).
  void predict_proba(MatrixView<const double> outputs, double sharpness,
                     MatrixView<double> probabilities) const;

  Index n_classes() const { return std::ssize(starts_) - 1; }

 private:
  template <class Finish>
  void for_each_tile(MatrixView<const double> outputs, Finish finish) const;

  DecodingLoss loss_;
  std::vector<std::uint8_t> has_zeros_;
  Index n_terms_ = 0;
  std::vector<std::uint32_t> terms_;  // Those of class c are from starts_[c] to starts_[c + 1].
  std::vector<Index> starts_;
};

}  // namespace eoc
