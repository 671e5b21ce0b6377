#pragma once

#include <map>
#include <optional>
#include <set>

#include "core/document/duplicates.hpp"

namespace pixstat::inline document {

/// Images among which it finds one that another is itself a copy of, and not just linked to by a chain of copies.
class Originals {
 public:
  struct Match {
    const ImageRecord* original;
    /// The copy has the same bytes or pixels.
    bool is_exact;
  };

  /// The record must outlive this.
  void add(const ScaledRecord& image);
  /// An exact match comes before a near one. The number of comparisons is bounded, however many images there are.
  std::optional<Match> find(const ScaledRecord& image) const;

 private:
  /// A piece of a perceptual hash, the brightness, and the place in `images_`.
  using Key = std::tuple<uint32_t, double, uint32_t>;

  const ImageRecord* find_near(const ScaledRecord& image) const;

  std::vector<ScaledRecord> images_;
  std::map<decltype(Fingerprint::value), const ImageRecord*> by_bytes_;
  std::map<uint64_t, const ImageRecord*> by_pixels_;
  std::set<Key> by_piece_;
};

/// The order in which copies are worth keeping: the largest, then one that is no JPEG, then by name.
bool is_better_copy(const ImageRecord& a, const ImageRecord& b);

}  // namespace pixstat::inline document
