#pragma once

#include "core/base/fingerprint.hpp"
#include "core/image/pixels.hpp"

namespace pixstat::inline image {

/// A sink for a whole unit. The additions are for the code that reads a file and calls its decoder.
class UnitSink : public PixelSink {
 public:
  /// Announces memory for the file itself, which is not under a decoder's limit.
  virtual void hold(uint64_t bytes) { reserve(bytes); }
  /// Comes before `begin`. The sink calls `read` if it has a use for the orientation.
  virtual void orient(const std::function<Orientation()>& read, bool always_turns) = 0;
  /// Runs `decode` and, if the sink needs a fingerprint, `hash` beside it. `hash` must poll the function that it gets.
  virtual void decode_and_hash(const std::function<void()>& decode,
                               const std::function<void(const std::function<void()>&)>& /*hash*/) {
    decode();
  }
  /// For an array in chunks: `filled` of the unit's `samples` lie in no stored chunk, and count as the fill value.
  virtual void note_filled(uint64_t /*filled*/, uint64_t /*samples*/) {}
};

/// What is sampled, cached, counted and left out as a whole: an image, one image of an array, a volume or a clip.
class Unit {
 public:
  virtual ~Unit() = default;

  /// Hands over all pixels, or throws BadImage. It is called on any thread, perhaps after its reader has gone, and
  /// again for a label, or if the first call ran short of memory or descriptors.
  virtual Fingerprint decode(UnitSink& sink) = 0;
  /// The memory that it takes while it waits.
  virtual size_t held_bytes() const = 0;
};

}  // namespace pixstat::inline image
