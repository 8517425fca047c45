#include <algorithm>
#include <cmath>
#include <mutex>

#include "eoc/checks.hpp"
#include "eoc/encoding.hpp"
#include "eoc/parallel.hpp"

namespace eoc {
namespace {

// Calls task(position, probabilities) for each sample and member, on all threads.
template <class Task>
void for_each_row(ProbabilityView probabilities, Task task) {
  const auto visit_rows = [&]<class Real>(CubeView<const Real> cube) {
    require_class_count(cube.classes);
    parallel_ranges(cube.samples * cube.members, 65536 / cube.classes,
                    [&](Index begin, Index end, int) {
                      for (Index i = begin; i < end; ++i)
                        task(i, std::span(cube.at(0, i), cube.classes));
                    });
  };
  std::visit(visit_rows, probabilities);
}

}  // namespace

std::optional<Index> find_improper_probabilities(ProbabilityView probabilities, double tolerance) {
  std::optional<Index> first;
  std::mutex mutex;
  for_each_row(probabilities,
               [&, tolerance]<class Real>(Index position, std::span<const Real> row) {
                 Real total = 0, least = 0;
                 for (const Real probability : row) {
                   total += probability;
                   least = probability < least ? probability : least;
                 }
                 if (std::abs(total - 1) <= tolerance && least >= 0) return;
                 const std::lock_guard lock(mutex);
                 first = std::min(first.value_or(position), position);
               });
  return first;
}

void most_probable_classes(ProbabilityView probabilities, MatrixView<ClassCode> votes) {
  for_each_row(probabilities, [&](Index position, auto row) {
    votes.data[position] = static_cast<ClassCode>(std::ranges::max_element(row) - row.begin());
  });
}

}  // namespace eoc
