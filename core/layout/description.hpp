#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "core/layout/legend.hpp"

namespace pixstat::inline fs {
class ByteSource;
}

namespace pixstat::inline layout {

/// What a dataset says of itself in the dataset.json of nnU-Net or of the Medical Decathlon.
struct Description {
  std::vector<std::string> channel_names;
  Legend legend;

  /// None if it is another tool's file of this name. If it is one of ours and is faulty, it throws an Error about
  /// `label`.
  static std::optional<Description> read(const ByteSource& file, std::string_view label);

  static auto fields(auto& self) { return std::tie(self.channel_names, self.legend); }
  auto operator<=>(const Description&) const = default;  // NOLINT(modernize-use-nullptr): a mistake of clang-tidy 14
};

}  // namespace pixstat::inline layout
