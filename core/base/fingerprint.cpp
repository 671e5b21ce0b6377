#include "core/base/fingerprint.hpp"

#include <fmt/format.h>
#include <xxhash.h>
#if __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>  // Gives the same names the CPU's widest vectors, where they would have only SSE2.
#endif

#include <charconv>

#include "core/base/handle.hpp"
#include "core/base/simd.hpp"

namespace pixstat::inline base {
namespace {

constexpr std::string_view hash_prefix = "xxh3:";
constexpr size_t max_scalar_hash_bytes = 240;

Fingerprint from_hash(XXH128_hash_t hash) {
  clear_wide_registers();
  return {Uint128{hash.high64} << 64 | hash.low64};
}

}  // namespace

Fingerprint Fingerprint::of(Bytes bytes) {
  return from_hash(XXH3_128bits(bytes.data(), bytes.size()));
}

Hasher::Hasher() : state_(allocated(XXH3_createState()), XXH3_freeState) {
  XXH3_128bits_reset(static_cast<XXH3_state_t*>(state_.get()));
}

void Hasher::add(Bytes bytes) {
  XXH3_128bits_update(static_cast<XXH3_state_t*>(state_.get()), bytes.data(), bytes.size());
  clear_wide_registers();
}

Fingerprint Hasher::finish() const {
  return from_hash(XXH3_128bits_digest(static_cast<XXH3_state_t*>(state_.get())));
}

std::optional<Fingerprint> Fingerprint::parse(std::string_view text) {
  if (!text.starts_with(hash_prefix) || text.size() != hash_prefix.size() + 32) return std::nullopt;
  Fingerprint fingerprint;
  for (const char* half = &text[hash_prefix.size()]; half != text.end(); half += 16) {
    uint64_t bits = 0;
    if (std::from_chars(half, half + 16, bits, 16).ptr != half + 16) return std::nullopt;
    fingerprint.value = fingerprint.value << 64 | bits;
  }
  return fingerprint;
}

uint64_t hash_of(Bytes bytes, uint64_t seed) {
  const uint64_t hash = XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
  if (bytes.size() > max_scalar_hash_bytes) clear_wide_registers();
  return hash;
}

uint64_t hash_of_path(std::string_view path, uint64_t seed) {
  return hash_of(as_bytes(path), seed);
}

std::string Fingerprint::text() const {
  return fmt::format("{}{:032x}", hash_prefix, value);
}

}  // namespace pixstat::inline base
