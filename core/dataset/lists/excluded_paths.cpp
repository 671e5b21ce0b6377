#include "core/dataset/lists/excluded_paths.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "core/base/address.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/dataset/lists/fields.hpp"
#include "core/dataset/lists/finder.hpp"
#include "core/dataset/lists/list_file.hpp"
#include "core/dataset/lists/spelling.hpp"

namespace pixstat::inline dataset {
namespace {

std::string comparable_path(std::string_view path) {
  std::string normal = standard_spelling(is_address(path) ? std::string(path) : normal_path(path));
  if (normal.ends_with('/')) normal.pop_back();
  return normal;
}

/// What each spelling of a source becomes in a document's paths.
std::map<std::string, std::string, std::less<>> source_prefixes(const std::vector<Source>& sources,
                                                                const AllowedRoots& roots) {
  std::map<std::string, std::string, std::less<>> prefixes;
  const std::vector<std::string> names = source_names(sources, roots);
  for (size_t i = 0; i < sources.size(); ++i) {
    const Source& source = sources[i];
    const bool has_name = sources.size() > 1 || !(is_folder(source) || is_address(source.location));
    const std::string name = has_name ? standard_spelling(names[i]) : "";
    prefixes[comparable_path(source.label)] = name;
    if (!roots.is_set() && !is_address(source.location))
      prefixes[comparable_path(std::filesystem::absolute(source.location).string())] = name;
  }
  return prefixes;
}

/// False only where the sources can be searched, and none has a file of that very name.
bool may_name_a_file(const std::string& path, const std::vector<Source>& sources, const Storage& storage) {
  return sources.empty() || std::ranges::any_of(sources, [&](const Source& source) {
           const Source folder = storage.type_at(source) == FileType::folder ? source : folder_holding(source);
           return is_stream(source) || Finder(folder, {""}, storage).by_name(path);
         });
}

}  // namespace

ExcludedPaths::ExcludedPaths(const Source& file, const std::vector<Source>& sources, const Storage& storage) {
  const auto prefixes = source_prefixes(sources, storage.roots);
  ListFile list(file, storage, "exclude_from");
  RowReader reader(list);
  size_t bytes = 0;
  for (std::string row = reader.next(); !row.empty(); row = reader.next()) {
    if ((bytes += row.size() + 1) > limits::names_file_bytes)
      throw list.refusal("has more than " + count_of(limits::names_file_bytes, "byte"));
    Line& line = lines_.emplace_back(row);
    line.was_met = is_comment(row);
    if (!line.was_met && !is_utf8(row) && !may_name_a_file(unquoted(row), sources, storage)) throw list.not_utf8(row);
    for (const std::string& path : std::set{comparable_path(row), comparable_path(with_slashes(unquoted(row)))}) {
      meanings_.emplace(path, &line);
      for (std::string_view start = path; !start.empty(); start = folder_of(start)) {
        const auto prefix = prefixes.find(start);
        if (prefix != prefixes.end())
          meanings_.emplace(join_path(prefix->second, path.substr(std::min(start.size() + 1, path.size()))), &line);
      }
    }
  }
}

bool ExcludedPaths::has(const UnitId& id) {
  bool is_excluded = false;
  for (const std::string& path : {standard_spelling(id.path), standard_spelling(id.within())}) {
    for (std::string_view start = path; !start.empty(); start = folder_of(start))
      is_excluded = meets(std::string(start)) || is_excluded;
  }
  return is_excluded;
}

bool ExcludedPaths::has_address(const std::string& address) {
  return meets(comparable_path(address));
}

bool ExcludedPaths::meets(const std::string& meaning) {
  const auto [first, end] = meanings_.equal_range(meaning);
  for (auto line = first; line != end; ++line) line->second->was_met = true;
  return first != end;
}

std::optional<Warning> ExcludedPaths::warning() const {
  const auto is_idle = [](const Line& line) { return !line.was_met; };
  const auto first = std::ranges::find_if(lines_, is_idle);
  if (first == lines_.end()) return std::nullopt;
  const auto count = static_cast<uint64_t>(std::ranges::count_if(lines_, is_idle));
  return Warning{"exclude_from", fmt::format("{} of the option exclude_from matched no file of this scan (first {})",
                                             count_of(count, "path"), printable(without_secrets(first->text)))};
}

}  // namespace pixstat::inline dataset
