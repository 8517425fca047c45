#include "ecoc/linear.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <functional>
#include <map>
#include <memory>
#include <numeric>

#include "ecoc/blocks.hpp"
#include "eoc/ecoc/design.hpp"

namespace eoc {
namespace {

constexpr int kMinDimension = 3;
constexpr int kMaxDimension = std::bit_width(std::size_t{kMaxDesignedClasses - 1});
constexpr int kMaxLexicodeDistance = 9;

LinearCode from_parity_checks(const std::vector<std::uint32_t>& checks, int n_check_bits,
                              Index distance) {
  LinearCode code{static_cast<int>(checks.size()), distance, {}};
  for (int i = 0; i < code.dimension; ++i) code.columns.push_back(1u << i);
  for (int bit = 0; bit < n_check_bits; ++bit) {
    std::uint32_t column = 0;
    for (int i = 0; i < code.dimension; ++i) column |= (checks[i] >> bit & 1) << i;
    code.columns.push_back(column);
  }
  return code;
}

// Each new column of the parity-check matrix is the first vector that is not a sum of
// distance - 2 earlier ones. This gives the Hamming and Golay codes, among others.
std::vector<LinearCode> lexicodes(int distance) {
  std::vector<LinearCode> codes;
  std::vector<std::uint32_t> checks;
  std::vector<std::uint8_t> fewest_terms{0};
  while (std::ssize(checks) < kMaxDimension) {
    const std::size_t size = fewest_terms.size();
    const std::size_t next =
        std::ranges::find_if(fewest_terms, [&](int terms) { return terms > distance - 2; }) -
        fewest_terms.begin();
    if (next == size) fewest_terms.resize(2 * size, distance);
    for (std::size_t sum = 0; sum < fewest_terms.size(); ++sum) {
      fewest_terms[sum] = std::min<int>(fewest_terms[sum], fewest_terms[sum ^ next] + 1);
    }
    if (next == size) continue;
    checks.push_back(static_cast<std::uint32_t>(next));
    codes.push_back(from_parity_checks(checks, std::countr_zero(size), distance));
  }
  return codes;
}

// Keeps the words that are 0 at one position, and drops that position.
LinearCode shorten(const LinearCode& code, std::uint32_t dropped) {
  const std::uint32_t pivot = std::bit_floor(dropped);
  LinearCode shorter{code.dimension - 1, code.distance, {}};
  for (std::uint32_t column : code.columns) {
    if (column == dropped) continue;
    if (column & pivot) column ^= dropped;
    shorter.columns.push_back((column & (pivot - 1)) | (column >> 1 & ~(pivot - 1)));
  }
  return shorter;
}

bool has_distinct_columns(const LinearCode& code) {
  std::vector<bool> seen(std::size_t{1} << code.dimension);
  seen[0] = true;
  for (const std::uint32_t column : code.columns) {
    if (seen[column]) return false;
    seen[column] = true;
  }
  return true;
}

// The shortest code seen for each dimension and even distance.
class ShortestCodes {
 public:
  void offer(LinearCode code) {
    if (code.distance % 2 == 1) {
      const auto& columns = code.columns;
      code.columns.push_back(std::reduce(columns.begin(), columns.end(), 0u, std::bit_xor{}));
      ++code.distance;
    }
    if (!improves(code.dimension, code.distance, code.columns.size())) return;
    if (has_distinct_columns(code)) codes_[{code.dimension, code.distance}] = code;
  }

  void add_shortenings() {
    // The map runs from high dimensions to low, so new entries are shortened in their turn.
    for (const auto& [key, code] : codes_) {
      for (const std::uint32_t column : code.columns) {
        if (!improves(code.dimension - 1, code.distance, code.columns.size() - 1)) break;
        offer(shorten(code, column));
      }
    }
  }

  std::vector<Block> blocks() const {
    std::vector<Block> blocks;
    for (const auto& [key, code] : codes_) {
      const Signs signs = [columns = code.columns](Index word, Index position) {
        return parity(static_cast<std::uint32_t>(word) & columns[position]) ? -1 : 1;
      };
      blocks.push_back({Index{1} << code.dimension, std::ssize(code.columns), code.distance,
                        [signs] { return signs; }});
    }
    return blocks;
  }

 private:
  bool improves(int dimension, Index distance, std::size_t length) const {
    if (dimension < kMinDimension) return false;
    const auto known = codes_.find({dimension, distance});
    return known == codes_.end() || length < known->second.columns.size();
  }

  std::map<std::pair<int, Index>, LinearCode, std::greater<>> codes_;
};

std::vector<Block> find_linear_blocks() {
  ShortestCodes shortest;
  for (int distance = 1; distance <= kMaxLexicodeDistance; distance += 2) {
    for (LinearCode& code : lexicodes(distance)) shortest.offer(std::move(code));
  }
  for (LinearCode& code : search_quasi_cyclic_codes()) shortest.offer(std::move(code));
  shortest.add_shortenings();
  return shortest.blocks();
}

}  // namespace

const std::vector<Block>& linear_blocks() {
  // No lock, which a fork or an interrupt could leave held: threads that race find the same codes.
  static std::atomic<const std::vector<Block>*> cached = nullptr;
  if (cached == nullptr) {
    auto found = std::make_unique<const std::vector<Block>>(find_linear_blocks());
    const std::vector<Block>* none = nullptr;
    if (cached.compare_exchange_strong(none, found.get())) return *found.release();
  }
  return *cached;
}

}  // namespace eoc
