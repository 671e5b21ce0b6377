// Nettle's, since libarchive has loaded it anyway.
#include "core/release/sha256.hpp"

#include <fmt/ranges.h>
#include <nettle/sha2.h>

#include <array>

namespace pixstat::inline release {

Sha256::Sha256() : state_(std::make_unique<sha256_ctx>()) {
  sha256_init(state_.get());
}

Sha256::~Sha256() = default;

void Sha256::add(Bytes bytes) {
  sha256_update(state_.get(), bytes.size(), bytes.data());
}

void Sha256::add(const File& file, uint64_t offset) {
  file.read_pieces(offset, [this](Bytes piece) { add(piece); });
}

std::string Sha256::finish() {
  std::array<uint8_t, SHA256_DIGEST_SIZE> digest{};
  sha256_digest(state_.get(), digest.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace pixstat::inline release
