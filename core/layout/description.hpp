#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace pixstat::inline fs {
class ByteSource;
}

namespace pixstat::inline layout {

/// What a dataset says of itself in the dataset.json of nnU-Net or of the Medical Decathlon.
struct Description {
  std::vector<std::string> channel_names;
  /// The value in its labels that marks pixels as not labelled.
  std::optional<int64_t> ignore_label;

  /// None if it is another tool's file of this name. If it is one of ours and is faulty, it throws an Error about
  /// `label`.
  static std::optional<Description> read(const ByteSource& file, std::string_view label);

  static auto fields(auto& self) { return std::tie(self.channel_names, self.ignore_label); }
  auto operator<=>(const Description&) const = default;  // NOLINT(modernize-use-nullptr): a mistake of clang-tidy 14
};

}  // namespace pixstat::inline layout
