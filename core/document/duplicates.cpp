#include "core/document/duplicates.hpp"

#include <boost/sort/spreadsort/integer_sort.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/base/packing.hpp"

namespace pixstat::inline document {
namespace {

/// How far the means and the stds of near copies may differ, in their stds.
constexpr double max_mean_change = 0.15;
constexpr double max_std_change = 0.2;

/// Each round sorts by 8 of a hash's 32 nibbles, and compares neighbours that have the first 5 in common. Hashes that
/// differ in 10 bits meet in at least one round 99 times in 100.
constexpr uint64_t search_rounds = 24;
constexpr size_t sorted_nibbles = 8;
constexpr size_t common_nibbles = 5;
/// Keeps the time linear where thousands of images look alike.
constexpr size_t max_neighbours = 24;

/// More blank images than this are a fault of another kind, and no copies.
constexpr size_t max_blank_copies = 10;

using Indexes = std::vector<uint32_t>;

class DisjointSets {
 public:
  explicit DisjointSets(size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

  /// The smallest member of the same set.
  uint32_t root_of(uint32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void join(uint32_t a, uint32_t b) {
    const uint32_t first = root_of(a);
    const uint32_t second = root_of(b);
    parents_[std::max(first, second)] = std::min(first, second);
  }

 private:
  Indexes parents_;
};

/// Joins those with equal keys, and returns one of each, in the order of the keys. Blank images are not returned.
template <class Key>
Indexes join_equal(const Indexes& given, std::span<const ScaledRecord> images, DisjointSets& sets, Key key) {
  Indexes sorted = given;
  std::ranges::sort(sorted, {},
                    [&](uint32_t i) { return std::pair(key(*images[i].record), images[i].record->hash.value); });
  Indexes distinct;
  for (size_t first = 0, end = 0; first < sorted.size(); first = end) {
    const ImageRecord& image = *images[sorted[first]].record;
    while (end < sorted.size() && key(*images[sorted[end]].record) == key(image)) ++end;
    if (!image.is_blank()) distinct.push_back(sorted[first]);
    if (image.is_blank() && end - first > max_blank_copies) continue;
    for (size_t i = first + 1; i < end; ++i) sets.join(sorted[first], sorted[i]);
  }
  return distinct;
}

std::array<size_t, 32> nibbles_for(uint64_t round) {
  std::array<size_t, 32> nibbles{};
  std::iota(nibbles.begin(), nibbles.end(), 0);
  std::ranges::sort(nibbles, {}, [&](uint64_t nibble) { return hash_of(as_bytes(packed(nibble)), round); });
  return nibbles;
}

void join_near(const Indexes& distinct, std::span<const ScaledRecord> images, DisjointSets& sets) {
  std::vector<std::array<uint64_t, 2>> hashes;
  hashes.reserve(distinct.size());
  for (const uint32_t i : distinct) hashes.push_back(images[i].record->hashes.perceptual);
  // The nibbles, and below them the place in `distinct`.
  std::vector<uint64_t> keys(distinct.size());
  for (uint64_t round = 0; round < search_rounds; ++round) {
    const auto nibbles = nibbles_for(round);
    for (size_t i = 0; i < keys.size(); ++i) {
      uint64_t key = 0;
      for (size_t n = 0; n < sorted_nibbles; ++n)
        key = key << 4 | (hashes[i][nibbles[n] / 16] >> nibbles[n] % 16 * 4 & 15);
      keys[i] = key << 32 | i;
    }
    boost::sort::spreadsort::integer_sort(keys.begin(), keys.end());
    for (size_t i = 0; i < keys.size(); ++i) {
      const size_t end = std::min(keys.size(), i + 1 + max_neighbours);
      for (size_t j = i + 1; j < end && (keys[i] ^ keys[j]) >> (64 - 4 * common_nibbles) == 0; ++j) {
        const uint32_t a = distinct[static_cast<uint32_t>(keys[i])];
        const uint32_t b = distinct[static_cast<uint32_t>(keys[j])];
        if (look_alike(images[a], images[b])) sets.join(a, b);
      }
    }
  }
}

Sameness sameness_of(const ImageRecord& a, const ImageRecord& b) {
  if (a.hash == b.hash) return Sameness::bytes;
  return a.hashes.pixels != 0 && a.hashes.pixels == b.hashes.pixels ? Sameness::pixels : Sameness::near;
}

}  // namespace

bool look_alike(const ScaledRecord& a, const ScaledRecord& b) {
  const auto& [a0, a1] = a.record->hashes.perceptual;
  const auto& [b0, b1] = b.record->hashes.perceptual;
  if (std::popcount(a0 ^ b0) + std::popcount(a1 ^ b1) > max_differing_bits) return false;
  // The hash is blind to brightness, contrast and colour.
  const double std = std::max(a.look(1), b.look(1));
  const auto is_close = [&](size_t look, double limit) { return std::abs(a.look(look) - b.look(look)) <= limit * std; };
  return is_close(0, max_mean_change) && is_close(1, max_std_change) && is_close(2, max_mean_change) &&
         is_close(3, max_mean_change);
}

std::vector<DuplicateSet> find_duplicates(std::span<const ScaledRecord> images) {
  DisjointSets sets(images.size());
  Indexes distinct(images.size());
  std::iota(distinct.begin(), distinct.end(), 0);
  distinct = join_equal(distinct, images, sets, [](const ImageRecord& image) { return image.hash.value; });
  std::erase_if(distinct, [&](uint32_t i) { return images[i].record->hashes.pixels == 0; });
  distinct = join_equal(distinct, images, sets, [](const ImageRecord& image) { return image.hashes.pixels; });
  std::erase_if(distinct, [&](uint32_t i) { return !images[i].record->hashes.has_perceptual(); });
  join_near(distinct, images, sets);

  std::vector<std::pair<uint32_t, uint32_t>> copies;
  for (uint32_t i = 0; i < images.size(); ++i) {
    if (sets.root_of(i) != i) copies.emplace_back(sets.root_of(i), i);
  }
  std::ranges::sort(copies);
  std::vector<DuplicateSet> found;
  for (const auto& [first, copy] : copies) {
    if (found.empty() || found.back().members.front() != first) found.push_back({Sameness::bytes, {first}});
    found.back().members.push_back(copy);
    found.back().kind = std::max(found.back().kind, sameness_of(*images[first].record, *images[copy].record));
  }
  return found;
}

}  // namespace pixstat::inline document
