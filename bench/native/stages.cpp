#include "stages.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "eoc/checks.hpp"
#include "eoc/diversity/ensemble.hpp"
#include "eoc/fusion/pairwise.hpp"
#include "eoc/random.hpp"
#include "eoc/selection/genetic.hpp"
#include "eoc/selection/objectives.hpp"
#include "reference/definitions.hpp"

namespace eoc::bench {
namespace {

using namespace reference;

// The references are slow, so they check this many queries or pairs.
constexpr Index kChecked = 200;
constexpr double kMemberAccuracy = 0.88;

template <class Work>
double best_seconds(const Options& options, Work work) {
  double best = HUGE_VAL;
  for (Index run = 0; run < options.repeats; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    best = std::min(best, taken.count());
  }
  return best;
}

void report(const std::string& work, double seconds, double gap, double tolerance = 0) {
  require(gap <= tolerance, work, " differs from the reference by ", gap, ".");
  std::printf("%-42s %12.3f ms  checked\n", work.c_str(), seconds * 1e3);
  std::fflush(stdout);
}

Labelled<ClassCode> some_votes(const Options& options, Index n_rows, Index stream) {
  require_memory(2.0 * n_rows * options.members, "The votes");
  return random_votes(n_rows, options.members, options.classes, kMemberAccuracy,
                      2 * options.seed + stream);
}

}  // namespace

void time_neighbors(const Options& options) {
  require_memory(12.0 * (options.training + options.queries + options.classes) * options.features +
                     2.0 * options.queries * options.members,
                 "The data");
  auto training =
      random_points(options.training, options.features, options.classes, 2 * options.seed);
  const auto rows = training.table.as<float>();
  training.table = rows.as<double>();
  const auto queries =
      random_points(options.queries, options.features, options.classes, 2 * options.seed + 1)
          .table.as<float>();
  std::vector<NeighborMember> members;
  for (auto& features :
       random_subsets(options.members, options.subspace, options.features, options.seed)) {
    members.push_back({std::move(features), options.k});
  }

  Table<ClassCode> votes(options.queries, options.members);
  const double seconds = best_seconds(options, [&] {
    const NeighborPool pool(rows.features(), training.y, {}, options.classes, members);
    pool.vote(queries.features(), {}, votes.view());
  });
  const auto expected = neighbors(training, queries.first_rows(kChecked).as<double>(), members);
  report("Neighbours: fit and votes", seconds,
         largest_gap(votes.first_rows(kChecked).values, winners(expected, options.classes)));
}

void time_pairs(const Options& options) {
  const auto votes = some_votes(options, options.samples, 0);
  std::vector<double> found(options.members * options.members);
  const double seconds = best_seconds(options, [&] {
    pairwise_diversity(votes.table.view(), {votes.y, options.classes}, Measure::q,
                       {found.data(), options.members, options.members});
  });
  Random random(options.seed);
  double gap = 0;
  for (Index check = 0; check < kChecked; ++check) {
    const Index i = random.below(options.members), j = random.below(options.members);
    gap = std::max(gap, largest_gap(found[i * options.members + j], q_statistic(votes, i, j)));
  }
  report("Pair counts: Q of all pairs", seconds, gap, 1e-12);
}

void time_search(const Options& options) {
  const auto search = some_votes(options, options.samples, 0);
  const auto archive = some_votes(options, options.samples, 1);
  for (const std::string name : {"vote_error", "compound_disagreement"}) {
    Selection chosen;
    const double seconds = best_seconds(options, [&] {
      const auto objective = make_objective(name, search.table.view(), {search.y, options.classes});
      const auto judge = make_objective(name, archive.table.view(), {archive.y, options.classes});
      chosen = genetic_search({*objective, judge.get(), {.min_members = 3}},
                              {.population_size = options.population,
                               .n_generations = options.generations,
                               .seed = static_cast<std::uint64_t>(options.seed)});
    });
    report("Search with archive: " + name, seconds,
           largest_gap(chosen.value, vote_objective(name, archive, support(chosen.weights))), 1e-9);
  }
}

void time_pcm(const Options& options) {
  using fusion::PairRule;
  const auto training = some_votes(options, options.samples, 0);
  const auto queries = some_votes(options, options.queries, 1).table;
  for (const bool majority : {true, false}) {
    Table<ClassCode> labels(options.queries, 1);
    const double seconds = best_seconds(options, [&] {
      fusion::pairwise_confusion({training.table.view(), training.y, {}, options.classes},
                                 majority ? PairRule::majority : PairRule::sum)
          .predict(queries.view(), {options.queries, options.classes, labels.values.data()});
    });
    const auto expected = pairwise_confusion(training, queries.first_rows(kChecked), majority);
    report(std::string("PCM fit and predict: ") + (majority ? "majority" : "sum"), seconds,
           largest_gap(labels.first_rows(kChecked).values, winners(expected, options.classes)));
  }
}

}  // namespace eoc::bench
