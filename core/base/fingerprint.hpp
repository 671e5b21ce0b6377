#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "core/base/bytes.hpp"

namespace pixstat {

class File;

/// The sum, modulo 2^128, of images' XXH3-128 hashes. A sum knows no order, and adds up across shards.
struct Fingerprint {
  Uint128 value = 0;

  static Fingerprint of(Bytes bytes);
  /// Reads the file piece by piece. Gives up, with a value that means nothing, when asked to stop.
  static Fingerprint of(const File& file, const std::stop_token& stop);
  static std::optional<Fingerprint> parse(std::string_view text);

  /// "xxh3:" and 32 hex digits.
  std::string text() const;

  void operator+=(Fingerprint other) { value += other.value; }
  bool operator==(const Fingerprint&) const = default;
};

/// XXH3-64, by which shards and samples pick their files. It may never change.
uint64_t hash_of_path(std::string_view path, uint64_t seed = 0);

}  // namespace pixstat
