#pragma once

#include <memory>

#include "core/accumulate/class_counts.hpp"
#include "core/image/pixels.hpp"
#include "core/image/preprocess.hpp"

namespace pixstat::inline accumulate {

/// What a unit's path says of its role.
enum class LabelOdds : uint8_t {
  /// No classes were asked for.
  never,
  /// It is counted until it shows itself to be a photograph, which takes a few dozen pixels.
  unknown,
  likely,
};

/// Counts the values of one unit, or of a part of it, as they are stored: a palette's indices, and not its colours. It
/// goes by runs of equal pixels, and holds none of them.
class ClassCounter {
 public:
  /// Counts what `steps` leave of the upright image, by the nearest neighbour. Without them, all pixels count once.
  /// Throws BadImage.
  ClassCounter(const ImageInfo& info, LabelOdds odds, const Preprocessing* steps, Orientation orientation);

  /// An empty one for the same unit.
  std::unique_ptr<ClassCounter> for_part() const;
  /// A colour needs whole pixels, which only a likely label is worth joining.
  bool takes_planes() const { return samples_ == 1 || odds_ != LabelOdds::likely || counts_.is_refused(); }
  void consume(const PixelBlock& block);
  void merge(const ClassCounter& part) { counts_.merge(part.counts_); }
  ClassCounts finish();

 private:
  struct Geometry;

  template <class T>
  void count_row(const T* row, Span taken, const PixelBlock& block, uint64_t times);
  template <class T>
  void count_pixel(const T* pixel, uint64_t times);
  template <class T>
  void count_converted(const T* pixel, uint64_t times);
  double meaning_of(double stored) const;
  void add(ClassCode code, uint64_t pixels);
  void drop_if_picture();

  SampleType type_;
  size_t samples_;
  /// The samples without alpha.
  size_t colors_;
  std::optional<Levels> levels_;
  Rescale rescale_;
  bool is_as_stored_;
  NodataTest is_nodata_;
  LabelOdds odds_;
  /// Null if all pixels count once.
  std::shared_ptr<const Geometry> geometry_;

  ClassCounts counts_;
  /// By a hash of the code: where in the counts it was last.
  std::array<uint16_t, 256> places_{};
  uint64_t runs_ = 0;
  uint64_t lone_pixels_ = 0;
};

}  // namespace pixstat::inline accumulate
