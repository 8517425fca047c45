// Slow, obvious versions of what the library computes. Each pool or rule gives probabilities, with
// a row for each query.
#pragma once

#include <span>
#include <string_view>

#include "eoc/neighbors.hpp"
#include "reference/samples.hpp"

namespace eoc::reference {

// With `leave_out`, query i is training row i and may not use it.
Table<double> neighbors(const Labelled<double>& training, const Table<double>& queries,
                        const std::vector<NeighborMember>& members, bool leave_out = false);
Table<double> parzen(const Labelled<double>& training, const Table<double>& queries,
                     std::span<const Index> features, double bandwidth);
Table<double> qdc(const Labelled<double>& training, const Table<double>& queries,
                  std::span<const Index> features, double regularization);

Table<double> majority_vote(const Table<ClassCode>& votes, Index n_classes);
Table<double> pairwise_confusion(const Labelled<ClassCode>& training,
                                 const Table<ClassCode>& queries, bool majority);

// The weight of the samples on which both members fail, and their Q statistic.
double double_faults(const Labelled<ClassCode>& votes, Index first, Index second);
double q_statistic(const Labelled<ClassCode>& votes, Index first, Index second);

// "vote_error", "disagreement", "double_fault", "q", "entropy", "coincident_failure" or
// "compound_disagreement" of these members.
double vote_objective(std::string_view name, const Labelled<ClassCode>& votes,
                      std::span<const Index> members);
// "error", "log_loss" or "brier" of the members' weighted probabilities.
double probability_objective(std::string_view name, const Labelled<double>& probabilities,
                             std::span<const double> member_weights);

// The positions of the positive weights.
std::vector<Index> support(std::span<const double> member_weights);

}  // namespace eoc::reference
