#include "core/base/failed_download.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace pixstat::inline base {

std::optional<std::string_view> failed_download(Bytes head) {
  if (head.empty()) return "the file is empty";
  const std::string start = lower_case(trimmed(as_text(head)).substr(0, 64));
  if (start.starts_with("version https://git-lfs")) return "it is a Git LFS pointer; run git lfs pull";
  if (start.starts_with("<!doctype html") || start.starts_with("<html")) return "it is an HTML page";
  if (std::all_of(head.begin(), head.end(), [](uint8_t byte) { return byte == 0; })) return "it begins with only zeros";
  return std::nullopt;
}

}  // namespace pixstat::inline base
