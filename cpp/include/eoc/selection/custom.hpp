// Objectives of the caller's own.
#pragma once

#include <functional>

#include "eoc/diversity/labelled.hpp"
#include "eoc/selection/objective.hpp"

namespace eoc {

// Gets one weight for each member, and returns the objective's value. For an ensemble smaller than
// the traits' min_size, it returns a loss that only ranks the members.
using WeightScorer = std::function<double(std::span<const double>)>;

std::unique_ptr<Objective> make_custom_objective(Objective::Traits traits, WeightScorer scorer);

// Gets confusion matrices (ensembles x true classes x predicted classes) and writes their values.
using ConfusionScorer = std::function<void(CubeView<const double>, std::span<double>)>;

inline constexpr Index kMaxConfusionClasses = 1024;

// An ensemble predicts the most probable class of its members' mean probabilities.
std::unique_ptr<Objective> make_confusion_objective(ProbabilityView probabilities,
                                                    const Truth& truth, bool maximized,
                                                    ConfusionScorer scorer);

// The mean of a diversity measure over an ensemble's pairs. `values` is members x members, and is
// read below the diagonal.
std::unique_ptr<Objective> make_pair_mean(VoteView votes, const Truth& truth,
                                          MatrixView<const double> values, bool maximized);

// The compound diversity function of such a matrix of similarities, which are between 0 and 1.
std::unique_ptr<Objective> make_pair_compound(VoteView votes, const Truth& truth,
                                              MatrixView<const double> similarities);

// The log loss, with probabilities below `floor` counted as that. The named one's is 1e-15.
std::unique_ptr<Objective> make_clipped_log_loss(ProbabilityView probabilities, const Truth& truth,
                                                 double floor);

}  // namespace eoc
