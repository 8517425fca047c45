// The shared part of the objectives that judge the most probable class of the mean probabilities.
//
// Sums of 16-bit margins (see margin_table.hpp) decide nearly every sample. An ensemble is scored
// as a change to one whose sums are known: the ensemble so far in a greedy search, or a typical
// subset of a batch. The few samples that rounding leaves in doubt are averaged again in float64.
#pragma once

#include <optional>

#include "eoc/selection/objective.hpp"
#include "selection/margin_table.hpp"
#include "selection/member_counts.hpp"

namespace eoc {

class MarginObjective : public Objective {
 public:
  void score(SubsetBatch batch, std::span<double> losses) final;
  double score_weighted(std::span<const double> member_weights) final;
  std::unique_ptr<Growth> grow() final;

 protected:
  // The ensembles whose margins stay in the first-level cache together.
  static constexpr Index kGroup = 64;

  struct Ensemble {
    // Its members are those of `common`, and these.
    std::span<const Index> members;
    const MemberCounts* common;

    Index size() const { return common->size() + std::ssize(members); }
  };

  // One block of samples, for at most kGroup ensembles.
  struct Task {
    Index block;
    const std::int32_t* known_sums;
    std::span<const MemberChange> changes;
    std::span<const Ensemble> ensembles;
    // Working memory, with an entry for each class.
    std::span<double> scratch;
  };

  // Each ensemble's loss follows from `n_totals` sums of the weights of misclassified samples.
  MarginObjective(ProbabilityView probabilities, const Truth& truth, bool maximized, Index n_totals,
                  TieBreaks tie_breaks);

  // The total to which a misclassified sample adds its weight.
  virtual Index total_for(ClassCode truth, ClassCode predicted) const = 0;
  // `totals` has a row for each of the task's ensembles.
  virtual void add_errors(const Task& task, MatrixView<std::int64_t> totals) const = 0;
  virtual void set_losses(MatrixView<const std::int64_t> totals, std::span<double> losses) = 0;

  // The ensemble's class for a sample, in float64.
  ClassCode predict(const Ensemble& ensemble, Index sample, std::span<double> scratch) const;
  const MarginTable& table() const { return *table_; }

  const MarginKernels& kernel_ = kernels<MarginKernels>();
  // Without the weights, which need not outlive the constructor.
  const Truth truth_;
  const FixedWeights fixed_weights_;

 private:
  class MarginGrowth;

  Buffer<std::int32_t> empty_sums();
  void add_members(std::span<const Index> members, Buffer<std::int32_t>& sums) const;
  void add_probabilities(Index sample, Index member, double weight, std::span<double> sums) const;
  void score_changes(const Buffer<std::int32_t>& known_sums, std::span<const MemberChange> changes,
                     std::span<const Ensemble> ensembles, std::span<double> losses);

  ProbabilityView probabilities_;
  Index n_totals_;
  TieBreaks tie_breaks_;
  std::optional<MarginTable> table_;
};

}  // namespace eoc
