#include "server/watches/seen_images.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace pixstat::inline watches {
namespace {

static_assert(std::endian::native == std::endian::little, "a store may move to another machine");

constexpr uint64_t batch_bits = SeenImages::unseen;

}  // namespace

SeenImages::SeenImages(std::string_view bytes) : before_(bytes.size() / sizeof(uint64_t)), copies_(before_.size()) {
  if (!before_.empty()) std::memcpy(before_.data(), bytes.data(), before_.size() * sizeof(uint64_t));
}

SeenImages::Batch SeenImages::latest_batch() const {
  Batch latest = known;
  for (const uint64_t image : before_) latest = std::max(latest, static_cast<Batch>(image));
  return latest;
}

SeenImages::Batch SeenImages::note(Fingerprint hash) {
  const uint64_t key = static_cast<uint64_t>(hash.value) & ~batch_bits;
  const auto first = static_cast<size_t>(std::ranges::lower_bound(before_, key) - before_.begin());
  const size_t next = first < before_.size() ? first + copies_[first] : first;
  const bool was_seen = next < before_.size() && (before_[next] & ~batch_bits) == key;
  if (was_seen) ++copies_[first];
  return static_cast<Batch>(noted_.emplace_back(was_seen ? before_[next] : key | unseen));
}

std::string SeenImages::stored(const Moves& moves) const {
  std::vector<uint64_t> kept;
  kept.reserve(noted_.size());
  for (const uint64_t image : noted_) {
    const Batch batch = moves.at(image & batch_bits);
    if (batch != unseen) kept.push_back((image & ~batch_bits) | batch);
  }
  std::ranges::sort(kept);
  return {reinterpret_cast<const char*>(kept.data()), kept.size() * sizeof(uint64_t)};
}

}  // namespace pixstat::inline watches
