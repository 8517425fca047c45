// Quadratic discriminant classifiers on subspaces of the features.
#pragma once

#include <memory>

#include "eoc/densities/members.hpp"

namespace eoc::densities {

struct QdcModel;

// A class of weight n and scatter W has covariance (W + r D) / (n + r), where r is the
// regularization and D holds the features' variances over all training rows. Leaving rows out
// changes n, W and the mean exactly, and keeps D.
class QdcPool {
 public:
  // The training rows are read again to leave some out, so they must outlive the pool.
  QdcPool(const TrainingSet& training, const std::vector<Subspace>& subspaces,
          double regularization);

  Index n_members() const;
  Index n_classes() const;
  void predict(const Queries& queries, const Answers& answers) const;

 private:
  std::shared_ptr<const QdcModel> model_;
};

}  // namespace eoc::densities
