#include "core/dataset/lists/folder_index.hpp"

#include <algorithm>

#include "core/base/fingerprint.hpp"
#include "core/conventions/clips.hpp"
#include "core/dataset/lists/fields.hpp"
#include "core/dataset/lists/spelling.hpp"
#include "core/formats/registry.hpp"

namespace pixstat::inline dataset {
namespace {

std::string_view stem_of(std::string_view name) {
  return without_extension(without_compression(name));
}

}  // namespace

FolderIndex::FolderIndex(std::vector<std::string> names) {
  for (std::string& name : names) {
    is_all_utf8_ = is_all_utf8_ && (is_ascii(name) || is_utf8(name));
    entries_.push_back({hash_of_path(standard_spelling(stem_of(name))), std::move(name)});
  }
  std::ranges::sort(entries_, {}, [](const Name& name) { return std::tie(name.stem_hash, name.text); });
}

std::vector<std::string> FolderIndex::any_with_stem(std::string_view stem) const {
  const std::string wanted = standard_spelling(stem);
  std::vector<std::string> names;
  const uint64_t hash = hash_of_path(wanted);
  for (auto name = std::ranges::lower_bound(entries_, hash, {}, &Name::stem_hash);
       name != entries_.end() && name->stem_hash == hash; ++name) {
    if (standard_spelling(stem_of(name->text)) == wanted) names.push_back(name->text);
  }
  return names;
}

std::vector<std::string> FolderIndex::with_stem(std::string_view stem) const {
  std::vector<std::string> names = any_with_stem(stem);
  // A clip is meant only where no other data has its stem.
  const auto is_other_data = [](const std::string& name) { return is_data_name(name) && !is_clip_name(name); };
  if (std::ranges::any_of(names, is_other_data)) std::erase_if(names, is_clip_name);
  const auto is_wanted = std::ranges::any_of(names, is_image_name) ? is_image_name : is_data_name;
  std::erase_if(names, [&](const std::string& name) { return !is_wanted(name); });
  return names;
}

std::vector<std::string> FolderIndex::spelled_like(std::string_view name) const {
  std::vector<std::string> names = any_with_stem(stem_of(name));
  if (std::ranges::find(names, name) != names.end()) return {std::string(name)};
  std::erase_if(names, [&](const std::string& other) { return standard_spelling(other) != standard_spelling(name); });
  return names;
}

}  // namespace pixstat::inline dataset
