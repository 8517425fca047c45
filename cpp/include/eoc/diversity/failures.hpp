// Which member fails on which sample, as one row of bits per member.
#pragma once

#include <vector>

#include "eoc/diversity/labelled.hpp"
#include "eoc/diversity/measures.hpp"

namespace eoc {

// Members x members, symmetric.
struct PairMatrix {
  explicit PairMatrix(Index n_members);
  MatrixView<double> view() { return {values.data(), size, size}; }

  Index size;
  std::vector<double> values;
};

class Failures {
 public:
  Failures(VoteView votes, const Truth& truth);

  Index n_members() const { return std::ssize(errors_); }
  const SampleMasses& masses() const { return masses_; }
  // A row for each member, of which the first n_words(), a multiple of 8, are in use.
  MatrixView<const std::uint64_t> bits() const { return {bits_.data(), n_members(), stride_}; }
  Index n_words() const { return n_words_; }

  // The mass of the samples on which each member fails.
  std::span<const std::int64_t> errors() const { return errors_; }
  double error_rate(Index member) const {
    return static_cast<double>(errors_[member]) / static_cast<double>(masses_.total());
  }

  // The mass on which both members fail, for every pair.
  PairMatrix double_faults() const;
  // Turns the result of double_faults into the measure of every pair, in place.
  void measure_pairs(Measure measure, MatrixView<double> pairs) const;
  // The same for the logarithms of the similarities in a compound function.
  void log_similarities(Measure measure, MatrixView<double> pairs) const;

 private:
  SampleMasses masses_;
  Index n_words_;
  Index stride_;
  Buffer<std::uint64_t> bits_;
  std::vector<std::int64_t> errors_;
};

}  // namespace eoc
