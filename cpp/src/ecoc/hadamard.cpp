#include <algorithm>
#include <optional>

#include "ecoc/blocks.hpp"

namespace eoc {
namespace {

// The p of which q is a power, if q is a power of an odd prime.
std::optional<int> odd_prime_base(Index q) {
  if (q < 3 || q % 2 == 0) return std::nullopt;
  Index p = 3;
  while (p * p <= q && q % p != 0) p += 2;
  if (q % p != 0) p = q;
  while (q % p == 0) q /= p;
  return q == 1 ? std::optional(static_cast<int>(p)) : std::nullopt;
}

// Entry (a, b) says whether a - b is a square in GF(q): +1, -1, or 0 on the diagonal. An element
// is a polynomial over GF(p), held as the digits of a number in base p.
class JacobsthalMatrix {
 public:
  explicit JacobsthalMatrix(Index q) : q_(static_cast<int>(q)), p_(*odd_prime_base(q)) {
    for (int reduction = 1; !tabulate_squares(reduction);) ++reduction;
  }

  int operator()(Index a, Index b) const {
    if (p_ == q_) return character_[a >= b ? a - b : a - b + q_];
    return character_[add_multiple(static_cast<int>(a), p_ - 1, static_cast<int>(b))];
  }

 private:
  int add_multiple(int a, int factor, int b) const {
    int sum = 0;
    for (int place = 1; place < q_; place *= p_, a /= p_, b /= p_) {
      sum += static_cast<int>((a % p_ + Index{factor} * (b % p_)) % p_) * place;
    }
    return sum;
  }

  // Takes x^degree to equal `reduction`. If the powers of x then run through all non-zero
  // elements, this is the field, and the even powers are its squares.
  bool tabulate_squares(int reduction) {
    character_.assign(q_, 0);
    const int top = q_ / p_;
    for (int exponent = 0, power = 1; exponent < q_ - 1; ++exponent) {
      if (power == 0 || character_[power] != 0) return false;
      character_[power] = exponent % 2 == 0 ? 1 : -1;
      power = add_multiple(power % top * p_, power / top, reduction);
    }
    return true;
  }

  int q_;
  int p_;
  std::vector<std::int8_t> character_;
};

bool has_first_paley(Index order) { return order % 4 == 0 && odd_prime_base(order - 1); }
bool has_second_paley(Index order) { return order % 8 == 4 && odd_prime_base(order / 2 - 1); }

bool has_hadamard(Index order) {
  return has_first_paley(order) || has_second_paley(order) ||
         (order % 8 == 0 && has_hadamard(order / 2));
}

int sylvester_sign(Index r, Index c) { return r & c & 1 ? -1 : 1; }

Signs any_hadamard_matrix(Index order) {
  if (has_first_paley(order)) {
    return [squares = JacobsthalMatrix(order - 1)](Index r, Index c) {
      if (r == 0 || r == c) return 1;
      return c == 0 ? -1 : squares(r - 1, c - 1);
    };
  }
  if (has_second_paley(order)) {
    return [squares = JacobsthalMatrix(order / 2 - 1)](Index r, Index c) {
      if (r / 2 == c / 2) return (r | c) & 1 ? -1 : 1;
      return sylvester_sign(r, c) * (r < 2 || c < 2 ? 1 : squares(r / 2 - 1, c / 2 - 1));
    };
  }
  return [half = any_hadamard_matrix(order / 2)](Index r, Index c) {
    return sylvester_sign(r, c) * half(r / 2, c / 2);
  };
}

Signs rows_without_first_column(Index order) {
  return [matrix = hadamard_matrix(order)](Index r, Index c) { return matrix(r, c + 1); };
}

Signs rows_and_complements(Index order) {
  return [matrix = hadamard_matrix(order)](Index r, Index c) {
    return (r % 2 == 0 ? 1 : -1) * matrix(r / 2, c);
  };
}

// The second column would do too, but in Paley's second kind it leaves pairs of near-equal columns.
Signs rows_that_share_third_column(Index order) {
  const Signs matrix = hadamard_matrix(order);
  std::vector<Index> rows;
  for (Index r = 0; r < order; ++r) {
    if (matrix(r, 2) > 0) rows.push_back(r);
  }
  return [matrix, rows](Index r, Index c) { return matrix(rows[r], c == 0 ? 1 : c + 2); };
}

// Sloane and Seidel's code.
Signs conference_code(Index q) {
  return [q, squares = JacobsthalMatrix(q)](Index r, Index c) {
    const int sign = r % 2 == 0 ? 1 : -1;
    if (r / 2 == q) return sign;
    return r / 2 == c ? 1 : sign * squares(r / 2, c);
  };
}

}  // namespace

// Its first column is all +1.
Signs hadamard_matrix(Index order) {
  const Signs matrix = any_hadamard_matrix(order);
  std::vector<int> first(order);
  for (Index r = 0; r < order; ++r) first[r] = matrix(r, 0);
  return [matrix, first](Index r, Index c) { return first[r] * matrix(r, c); };
}

std::vector<Block> hadamard_blocks(Index max_length) {
  std::vector<Block> blocks;
  for (Index n = 4; n - 2 <= max_length; n += 4) {
    if (has_hadamard(n)) {
      // At multiples of 8 the halved matrix may repeat columns, and two smaller ones do as well.
      if (n % 8 == 4 && n > 4) {
        blocks.push_back({n / 2, n - 2, n / 2, [n] { return rows_that_share_third_column(n); }});
      }
      blocks.push_back({n, n - 1, n / 2, [n] { return rows_without_first_column(n); }});
      blocks.push_back({2 * n, n, n / 2, [n] { return rows_and_complements(n); }});
    }
    if (odd_prime_base(n + 1)) {
      blocks.push_back({2 * n + 4, n + 1, n / 2, [n] { return conference_code(n + 1); }});
    }
  }
  return blocks;
}

}  // namespace eoc
