#pragma once

#include <optional>
#include <string_view>

#include "pixstat/export.hpp"

namespace pixstat::inline release {

struct LiteralList {
  Numbers numbers;
  /// The text is one number, without brackets.
  bool is_bare = false;
};

/// Takes a list of numbers off the start of `text`, as Python, YAML or a shell writes one, with any wrapper such as
/// torch.tensor(...) and any division. None if there is anything else.
std::optional<LiteralList> take_literal_list(std::string_view& text);

}  // namespace pixstat::inline release
