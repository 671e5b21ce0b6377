#pragma once

#include <memory>
#include <optional>
#include <string_view>

namespace pixstat::inline layout {

/// The regular expression of --channel-pattern. Matching takes linear time, whatever the expression.
class ChannelPattern {
 public:
  /// `text` must be valid.
  explicit ChannelPattern(std::string_view text);
  static bool is_valid(std::string_view text);

  /// The part of `path` that the first group matches. The file's name is tried before the whole path.
  std::optional<std::string_view> find(std::string_view path) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace pixstat::inline layout
