#include "eoc/selection/objectives.hpp"

#include "eoc/checks.hpp"
#include "selection/factories.hpp"

namespace eoc {
namespace {

constexpr std::string_view kCompoundPrefix = "compound_";

template <class View>
struct Entry {
  std::string_view name;
  std::unique_ptr<Objective> (*make)(View, const Truth&);
};

constexpr Entry<VoteView> kOnVotes[] = {
    {"vote_error", make_vote_error},
    {"pcm_error", make_pcm_error},
};

constexpr Entry<ProbabilityView> kOnProbabilities[] = {
    {"error", make_error},
    {"balanced_error", make_balanced_error},
    {"log_loss", make_log_loss},
    {"brier", make_brier},
    {"roc_auc", make_roc_auc},
    {"accuracy", make_accuracy},
    {"balanced_accuracy", make_balanced_accuracy},
    {"average_precision", make_average_precision},
};

}  // namespace

void check_probabilities(ProbabilityView probabilities, const Truth& truth) {
  const auto check = [&](auto cube) {
    truth.check(cube.samples, cube.members);
    require(cube.classes == truth.n_classes, "Expected probabilities of ", truth.n_classes,
            " classes; got ", cube.classes, ".");
  };
  std::visit(check, probabilities);
}

std::vector<std::string> vote_objective_names() {
  std::vector<std::string> names;
  for (const auto& entry : kOnVotes) names.emplace_back(entry.name);
  for (const auto name : kMeasureNames) names.emplace_back(name);
  for (const auto name : kMeasureNames) names.push_back(std::string(kCompoundPrefix).append(name));
  return names;
}

std::vector<std::string> probability_objective_names() {
  std::vector<std::string> names;
  for (const auto& entry : kOnProbabilities) names.emplace_back(entry.name);
  return names;
}

std::unique_ptr<Objective> make_objective(std::string_view name, VoteView votes,
                                          const Truth& truth) {
  truth.check(votes.rows, votes.cols);
  for (const auto& entry : kOnVotes) {
    if (entry.name != name) continue;
    require_codes(votes, truth.n_classes);
    return entry.make(votes, truth);
  }
  const bool compound = name.starts_with(kCompoundPrefix);
  const Measure measure = measure_named(name.substr(compound ? kCompoundPrefix.size() : 0));
  require(votes.cols >= 2, "The objective '", name,
          "' needs at least 2 members; X has 1 feature(s).");
  return (compound ? make_compound : make_diversity)(votes, truth, measure);
}

std::unique_ptr<Objective> make_objective(std::string_view name, ProbabilityView probabilities,
                                          const Truth& truth) {
  check_probabilities(probabilities, truth);
  for (const auto& entry : kOnProbabilities) {
    if (entry.name == name) return entry.make(probabilities, truth);
  }
  fail("Unknown objective '", name, "' on probabilities.");
}

}  // namespace eoc
