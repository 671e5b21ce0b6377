#include "core/layout/channel_pattern.hpp"

#include <re2/re2.h>

#include "core/base/limits.hpp"
#include "core/base/path.hpp"

namespace pixstat::inline layout {

struct ChannelPattern::Compiled {
  explicit Compiled(std::string_view text) : expression({text.data(), text.size()}, RE2::Quiet) {}

  RE2 expression;
};

ChannelPattern::ChannelPattern(std::string_view text) : compiled_(std::make_shared<Compiled>(text)) {}

bool ChannelPattern::is_valid(std::string_view text) {
  return text.size() <= limits::channel_pattern_bytes && Compiled(text).expression.NumberOfCapturingGroups() >= 1;
}

std::optional<std::string_view> ChannelPattern::find(std::string_view path) const {
  for (const std::string_view text : {name_in(path), path}) {
    re2::StringPiece group;
    if (RE2::PartialMatch({text.data(), text.size()}, compiled_->expression, &group) && !group.empty())
      return std::string_view(group.data(), group.size());
  }
  return std::nullopt;
}

}  // namespace pixstat::inline layout
