// The diversity of a whole ensemble. All but the oracle need at least two members.
#pragma once

#include <vector>

#include "eoc/diversity/labelled.hpp"
#include "eoc/diversity/measures.hpp"

namespace eoc {

// `out` is members x members.
void pairwise_diversity(VoteView votes, const Truth& truth, Measure measure,
                        MatrixView<double> out);
// Cohen's kappa of the members' labels. It is 1 for two members that always give one same label.
void pairwise_kappa(VoteView votes, const Truth& truth, MatrixView<double> out);
double mean_kappa(VoteView votes, const Truth& truth);
double ensemble_diversity(VoteView votes, const Truth& truth, Measure measure);
double compound_diversity(VoteView votes, const Truth& truth, Measure measure);

// The fraction of samples that some member gets right.
double oracle_accuracy(VoteView votes, const Truth& truth);
std::vector<double> member_accuracies(VoteView votes, const Truth& truth);

struct DiversitySummary {
  std::array<double, kMeasureNames.size()> measures;
  double oracle;
  std::vector<double> accuracies;
  // For each member, the first one that casts the same vote on every sample.
  std::vector<Index> originals;
};

DiversitySummary summarize_diversity(VoteView votes, const Truth& truth);

}  // namespace eoc
