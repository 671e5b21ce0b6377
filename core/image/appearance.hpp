#pragma once

#include <optional>

namespace pixstat::inline image {

/// What an image's pixels say of its role.
struct Appearance {
  /// As stored, it is neither gray nor a palette image, and has more than one channel.
  bool has_color = false;
  /// The image has few values or flat regions. Unknown where that was not measured.
  std::optional<bool> is_flat;
};

}  // namespace pixstat::inline image
