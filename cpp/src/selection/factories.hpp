// One function for each file that defines objectives. The arguments have been checked.
#pragma once

#include "eoc/checks.hpp"
#include "eoc/diversity/labelled.hpp"
#include "eoc/diversity/measures.hpp"
#include "eoc/selection/objective.hpp"

namespace eoc {

// The largest pool that the kernels with 16-bit counters take.
inline constexpr Index kMaxNarrowPool = 65534;

inline void require_narrow_pool(Index n_members, std::string_view objective) {
  require(n_members <= kMaxNarrowPool, "The objective '", objective, "' takes at most ",
          kMaxNarrowPool, " members; got ", n_members, ".");
}

void check_probabilities(ProbabilityView probabilities, const Truth& truth);

// A value from a function of the caller's.
inline double checked_value(double value) {
  require(std::isfinite(value), "The objective returned ", value, "; it must be finite.");
  return value;
}

std::unique_ptr<Objective> make_vote_error(VoteView votes, const Truth& truth);
std::unique_ptr<Objective> make_pcm_error(VoteView votes, const Truth& truth);
std::unique_ptr<Objective> make_diversity(VoteView votes, const Truth& truth, Measure measure);
std::unique_ptr<Objective> make_compound(VoteView votes, const Truth& truth, Measure measure);

std::unique_ptr<Objective> make_error(ProbabilityView probabilities, const Truth& truth);
std::unique_ptr<Objective> make_balanced_error(ProbabilityView probabilities, const Truth& truth);
std::unique_ptr<Objective> make_accuracy(ProbabilityView probabilities, const Truth& truth);
std::unique_ptr<Objective> make_balanced_accuracy(ProbabilityView probabilities,
                                                  const Truth& truth);
std::unique_ptr<Objective> make_log_loss(ProbabilityView probabilities, const Truth& truth);
std::unique_ptr<Objective> make_brier(ProbabilityView probabilities, const Truth& truth);
std::unique_ptr<Objective> make_roc_auc(ProbabilityView probabilities, const Truth& truth);
std::unique_ptr<Objective> make_average_precision(ProbabilityView probabilities,
                                                  const Truth& truth);

template <template <class> class Kind, class... Options>
std::unique_ptr<Objective> make_for_precision(ProbabilityView probabilities, const Truth& truth,
                                              Options... options) {
  return std::visit(
      [&]<class Real>(CubeView<const Real> cube) -> std::unique_ptr<Objective> {
        return std::make_unique<Kind<Real>>(cube, truth, options...);
      },
      probabilities);
}

}  // namespace eoc
