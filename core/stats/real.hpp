#pragma once

#include <optional>
#include <string>

namespace pixstat::inline stats {

/// IEEE binary128. Its 113 bits keep every sum of integer pixels exact. The error of a variance is so small that
/// rounding it to a double gives the same result in any merge order.
#ifdef __x86_64__
using Real = __float128;
#else
using Real = long double;
static_assert(__LDBL_MANT_DIG__ == 113, "pixstat needs a binary128 type");
#endif

Real square_root(Real x);

/// Hexadecimal floating point, which loses nothing.
std::string to_hex(Real x);
/// Only finite numbers.
std::optional<Real> parse_real(const std::string& text);

}  // namespace pixstat::inline stats
