// Parzen classifiers on subspaces of the features.
#pragma once

#include <memory>

#include "eoc/densities/members.hpp"

namespace eoc::densities {

struct ParzenModel;

inline constexpr double kSmallestBandwidth = 1e-150;
inline constexpr double kLargestBandwidth = 1e150;

// A class scores the sum over its rows of weight * exp(-distance^2 / (2 * bandwidth^2)).
class ParzenPool {
 public:
  ParzenPool(const TrainingSet& training, const std::vector<Subspace>& subspaces);

  Index n_members() const;
  Index n_classes() const;

  // For each member, the bandwidth with the lowest Brier score on the probes: training rows, each
  // answered without its group. `codes` and `weights` are the probes' own.
  std::vector<double> choose_bandwidths(const Queries& probes, std::span<const ClassCode> codes,
                                        std::span<const double> weights) const;

  void predict(const Queries& queries, std::span<const double> bandwidths,
               const Answers& answers) const;

 private:
  std::shared_ptr<const ParzenModel> model_;
};

}  // namespace eoc::densities
