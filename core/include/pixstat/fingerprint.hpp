#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace pixstat::inline base {

/// The sum, modulo 2^128, of images' XXH3-128 hashes. A sum does not depend on order, and adds up across shards.
struct Fingerprint {
  __uint128_t value = 0;

  static Fingerprint of(std::span<const uint8_t> bytes);
  static std::optional<Fingerprint> parse(std::string_view text);
  /// "xxh3:" and 32 hex digits.
  std::string text() const;

  void operator+=(Fingerprint other) { value += other.value; }
  bool operator==(const Fingerprint&) const = default;
};

}  // namespace pixstat::inline base
