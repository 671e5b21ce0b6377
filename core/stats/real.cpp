// These are glibc's functions, since libquadmath's sqrtq misrounds a quarter of its inputs.
#include "core/stats/real.hpp"

#include <array>
#include <cmath>
#include <cstdlib>

#if defined(__clang__) && defined(__x86_64__)  // glibc 2.36 declares them for GCC alone.
extern "C" {
__float128 sqrtf128(__float128);
__float128 strtof128(const char*, char**);
int strfromf128(char*, size_t, const char*, __float128);
}
#endif

namespace pixstat::inline stats {

Real square_root(Real x) {
  return sqrtf128(x);
}

std::string to_hex(Real x) {
  std::array<char, 48> text{};
  strfromf128(text.data(), text.size(), "%a", x);
  return text.data();
}

std::optional<Real> parse_real(const std::string& text) {
  char* end = nullptr;
  const Real x = strtof128(text.c_str(), &end);
  if (text.empty() || end != text.c_str() + text.size() || __builtin_isfinite(x) == 0) return std::nullopt;
  return x;
}

}  // namespace pixstat::inline stats
