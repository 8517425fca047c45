#include "eoc/densities/parzen.hpp"

#include <numeric>

#include "densities/parzen_scan.hpp"
#include "eoc/checks.hpp"
#include "eoc/parallel.hpp"
#include "eoc/scores.hpp"

namespace eoc::densities {
namespace {

constexpr double kExponentTolerance = 2e-4;

}  // namespace

ParzenPool::ParzenPool(const TrainingSet& training, const std::vector<Subspace>& subspaces)
    : model_(std::make_shared<ParzenModel>(training, subspaces)) {}

Index ParzenPool::n_members() const { return model_->layout.n_members(); }

Index ParzenPool::n_classes() const { return model_->layout.n_classes; }

void ParzenPool::predict(const Queries& queries, std::span<const double> bandwidths,
                         const Answers& answers) const {
  const Index n_queries = queries.rows.rows;
  model_->layout.check(queries);
  answers.require_shape(n_queries, n_members(), n_classes());
  require(std::ssize(bandwidths) == n_members(), "Expected ", n_members(), " bandwidths; got ",
          bandwidths.size(), ".");
  for (const double bandwidth : bandwidths) {
    require(bandwidth >= kSmallestBandwidth && bandwidth <= kLargestBandwidth,
            "bandwidth must be between ", kSmallestBandwidth, " and ", kLargestBandwidth, "; got ",
            bandwidth, ".");
  }
  const Buckets positions_by_group = model_->layout.positions_by_group(queries);
  const Index block_size = std::min(kScanQueries, 12 * (1 + n_queries / (48 * max_threads())));
  const auto answer_block = [&](Index block, Index first_member, Index end_member) {
    std::vector<Index> chosen(std::min(block_size, n_queries - block * block_size));
    std::iota(chosen.begin(), chosen.end(), block * block_size);
    ParzenScan scan(*model_, queries, positions_by_group);
    for (Index member = first_member; member < end_member; ++member) {
      scan.run(member, chosen, bandwidths.subspan(member, 1), kExponentTolerance);
      for (Index i = 0; i < std::ssize(chosen); ++i) {
        const std::span<double> scores = scan.scores(i, 0);
        const ClassCode winner = normalize_scores(scores);
        if (answers.wants_votes()) {
          answers.put_vote(chosen[i], member, winner);
        } else {
          answers.put_probabilities(chosen[i], member, scores.data(), 1);
        }
      }
    }
  };
  for_each_block(ceil_div(n_queries, block_size), n_members(), answers, answer_block);
}

}  // namespace eoc::densities
