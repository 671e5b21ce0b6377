#pragma once

#include <span>

#include "core/accumulate/totals.hpp"

namespace pixstat::inline document {

/// An image's record, in the units of its document.
struct ScaledRecord {
  const ImageRecord* record;
  /// Makes those units of its looks.
  double unit;

  double look(size_t index) const { return record->looks.at(index) * unit; }
};

/// What all images of a set have in common.
enum class Sameness : uint8_t { bytes, pixels, near };
inline constexpr std::array<std::string_view, 3> sameness_names{"bytes", "pixels", "near"};

inline std::string_view name_of(Sameness sameness) {
  return sameness_names.at(static_cast<size_t>(sameness));
}

/// The most in which the perceptual hashes of near copies differ.
inline constexpr int max_differing_bits = 10;

/// Whether they are near copies. Both must have a perceptual hash.
bool look_alike(const ScaledRecord& a, const ScaledRecord& b);

/// All images that a chain of copies links. Its two ends may look nothing alike; see Originals.
struct DuplicateSet {
  Sameness kind;
  /// Their places among the images, in order.
  std::vector<uint32_t> members;
};

/// The sets, in the order of their first members. Which images form a set does not depend on their order.
/// docs/cleaning.md has the method.
std::vector<DuplicateSet> find_duplicates(std::span<const ScaledRecord> images);

}  // namespace pixstat::inline document
