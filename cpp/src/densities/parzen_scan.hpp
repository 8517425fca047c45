// Sums of Parzen windows by class, for a block of queries and several bandwidths at once.
#pragma once

#include "densities/parzen_model.hpp"

namespace eoc::densities {

inline constexpr Index kScanQueries = 96;

// Works in float32, and again more precisely for each query whose rounding could exceed the
// tolerance.
class ParzenScan {
 public:
  ParzenScan(const ParzenModel& model, const Queries& queries, const Buckets& positions_by_group)
      : model_(model), queries_(queries), positions_by_group_(positions_by_group) {}

  // For at most kScanQueries queries. `bandwidths` ascend, and `tolerance` is the error allowed in
  // the logarithm of a window that matters.
  void run(Index member, std::span<const Index> chosen, std::span<const double> bandwidths,
           double tolerance);
  // One query's class scores from the last run, up to a common factor.
  std::span<double> scores(Index query, Index bandwidth);

  // Each query's squared distance to the nearest row that is apart from it, or infinity.
  std::vector<double> nearest_apart(Index member, std::span<const Index> chosen);

 private:
  enum class Form { expanded, differences };

  template <class Real>
  struct Workspace {
    Buffer<Real> points;
    Buffer<Real> distances;
    Buffer<Real> scratch;
    Real squared_lengths[kScanQueries];
  };

  template <class Real>
  MatrixView<const Real> gather(Index member, std::span<const Index> chosen);
  template <class Real, class Visit>
  void for_each_chunk(Index member, std::span<const Index> chosen, Form form, Visit visit);
  template <class Real>
  std::vector<double> sum_windows(Index member, std::span<const Index> chosen, Form form,
                                  std::span<const Index> slots, std::span<const double> bandwidths);
  std::span<const Index> left_out(Index query) const;
  static double float_rounding(Form form, Index size, double squared_length, double nearest,
                               double bandwidth);

  const ParzenModel& model_;
  const Queries& queries_;
  const Buckets& positions_by_group_;
  std::tuple<Workspace<float>, Workspace<double>> workspaces_;
  Index n_bandwidths_ = 0;
  std::vector<double> sums_;
  Index work_ = 0;
};

}  // namespace eoc::densities
