#pragma once

#include <array>
#include <vector>

#include "core/manifest/manifest.hpp"

namespace pixstat::inline watches {

/// Only the images that are in the result's numbers.
inline bool is_judged(const ManifestRow& row) {
  return row.status == UnitStatus::used && row.is_chosen;
}

/// The images that a watch has judged, by the hashes of their bytes, so that moving one does not make it new. Each
/// takes 8 bytes. An image is known, or is in one of the batches that failed a gate.
class SeenImages {
 public:
  /// Batches are numbered in the order in which they came.
  using Batch = uint8_t;
  static constexpr Batch known = 0;
  static constexpr Batch unseen = 255;
  /// For each batch, the one that its images go to.
  using Moves = std::array<Batch, unseen + 1>;

  /// Takes what `stored` gave.
  explicit SeenImages(std::string_view bytes);

  /// `known` if there is no other.
  Batch latest_batch() const;
  /// Notes an image of this scan, and returns its batch. A further copy of an image is unseen.
  Batch note(Fingerprint hash);
  /// The images that were noted. Those that go to `unseen` are forgotten.
  std::string stored(const Moves& moves) const;

 private:
  /// Each is a hash whose lowest byte is the batch. These are sorted.
  std::vector<uint64_t> before_;
  /// For the first of equal hashes, how many of them were noted.
  std::vector<uint32_t> copies_;
  std::vector<uint64_t> noted_;
};

}  // namespace pixstat::inline watches
