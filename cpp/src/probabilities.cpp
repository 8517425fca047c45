#include <algorithm>
#include <mutex>

#include "eoc/checks.hpp"
#include "eoc/encoding.hpp"
#include "eoc/parallel.hpp"
#include "kernels/probabilities.hpp"

namespace eoc {
namespace {

// Calls task(rows, first) on consecutive runs of (sample, member) rows.
template <class Task>
void for_each_run(ProbabilityView probabilities, Task task) {
  std::visit(
      [&]<class Real>(CubeView<const Real> cube) {
        require_class_count(cube.classes);
        const auto& kernel = kernels<ProbabilityKernels<Real>>();
        parallel_ranges(
            cube.samples * cube.members, 65536 / cube.classes, [&](Index begin, Index end, int) {
              task(kernel, MatrixView<const Real>{cube.at(0, begin), end - begin, cube.classes},
                   begin);
            });
      },
      probabilities);
}

}  // namespace

std::optional<Index> find_improper_probabilities(ProbabilityView probabilities, double tolerance) {
  std::optional<Index> first;
  std::mutex mutex;
  for_each_run(probabilities, [&](const auto& kernel, auto rows, Index begin) {
    const Index found = kernel.first_improper(rows, tolerance);
    if (found == rows.rows) return;
    const std::lock_guard lock(mutex);
    first = std::min(first.value_or(begin + found), begin + found);
  });
  return first;
}

void most_probable_classes(ProbabilityView probabilities, MatrixView<ClassCode> votes) {
  for_each_run(probabilities, [&](const auto& kernel, auto rows, Index begin) {
    kernel.most_probable(rows, votes.data + begin);
  });
}

}  // namespace eoc
