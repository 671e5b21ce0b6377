#pragma once

#include <optional>

#include "core/formats/reader.hpp"

namespace pixstat::inline formats {

struct Datum {
  explicit Datum(std::unique_ptr<Unit> unit, bool is_bare = false)
      : image(std::move(unit)), has_unknown_order(is_bare) {}

  std::unique_ptr<Unit> image;
  /// The image is three bare planes, which may be BGR or RGB.
  bool has_unknown_order;
};

/// Caffe's message for one image, also inside SSD's AnnotatedDatum. None if the bytes are something else. Throws
/// BadImage if its sizes do not fit its samples.
std::optional<Datum> read_datum(Bytes message);

}  // namespace pixstat::inline formats
