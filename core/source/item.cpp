#include "core/source/item.hpp"

#include "core/base/path.hpp"
#include "core/base/text.hpp"

namespace pixstat {

Skipped skipped_file(std::string_view path) {
  const std::string_view extension = extension_of(path);
  return {extension.empty() || extension.size() > 12 ? "other file" : lower_case(extension) + " file"};
}

size_t Item::weight() const {
  if (const auto* const file = std::get_if<FileBytes>(&content)) return file->bytes->size();
  if (const auto* const array = std::get_if<ArrayImage>(&content)) return array->samples.size();
  return 0;
}

}  // namespace pixstat
