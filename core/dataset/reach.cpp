#include "core/dataset/reach.hpp"

#include <filesystem>

#include "core/base/address.hpp"
#include "core/conventions/folders.hpp"
#include "core/dataset/lists/excluded_paths.hpp"
#include "core/dataset/lists/yolo.hpp"
#include "core/dataset/source.hpp"
#include "core/dataset/walker.hpp"
#include "core/formats/registry.hpp"

namespace pixstat::inline dataset {
namespace {

std::string without_slash(std::string path) {
  if (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return path;
}

/// A link to a file stays where it is, among the files that may be its copies.
std::string real_place_of(const Source& source) {
  if (is_stream(source)) return "";
  if (is_address(source.location) || is_folder(source)) return without_slash(canonical_location(source.location));
  return join_path(canonical_location(folder_holding(source).location), name_in(source.location));
}

/// The folders that hold it, from the top down, and then itself.
template <class Test>
bool any_start_of(std::string_view path, Test test) {
  for (size_t end = path.find('/'); end != std::string_view::npos; end = path.find('/', end + 1)) {
    if (test(path.substr(0, std::max<size_t>(end, 1)))) return true;
  }
  return test(path);
}

std::string_view path_below(std::string_view folder, std::string_view path) {
  return path.substr(std::min(path.size(), folder.size() + (folder.ends_with('/') ? 0 : 1)));
}

/// Empty if it is not on the disk. Only a link costs system calls.
std::string real_path_of(const Item& item, Reach::LastFolder& last) {
  if (std::holds_alternative<FolderContainer>(item.content)) return canonical_location(item.folder->place.location);
  const std::string* const location = item.file() != nullptr ? item.file()->location() : nullptr;
  if (location == nullptr) return "";
  const Listing* const listing = item.folder && item.folder->listing ? &*item.folder->listing : nullptr;
  const std::optional<size_t> index = listing != nullptr ? listing->find(name_in(*location)) : std::nullopt;
  if (!index || listing->type(*index) != FileType::file) return canonical_location(*location);
  if (std::exchange(last.folder, item.folder) != item.folder)
    last.real_path = canonical_location(item.folder->place.location);
  return join_path(last.real_path, name_in(*location));
}

}  // namespace

Reach::Reach(const std::vector<Source>& sources, std::vector<std::string> names, Storage storage, Selection selection)
    : names_(std::move(names)),
      storage_(std::move(storage)),
      selection_(std::move(selection)),
      places_(sources.size()) {
  selection_.globs = nullptr;
  if (!has_several_sources()) return;
  std::ranges::transform(sources, places_.begin(), real_place_of);
  place_behind_links(sources);
  for (size_t i = 0; i < places_.size(); ++i) {
    if (!places_[i].empty()) sources_.emplace(places_[i], i);
  }
}

void Reach::place_behind_links(const std::vector<Source>& sources) {
  const std::set<std::string> real_places(places_.begin(), places_.end());
  for (size_t i = 0; i < sources.size(); ++i) {
    if (places_[i].empty() || is_address(places_[i])) continue;
    const std::string spelled = without_slash(normal_path(std::filesystem::absolute(sources[i].location).string()));
    if (spelled == places_[i] || canonical_location(spelled) != canonical_location(places_[i])) continue;
    any_start_of(folder_of(spelled), [&](std::string_view start) {
      const std::string real = canonical_location(std::string(start));
      if (real.empty() || real == places_[i] || !real_places.contains(real)) return false;
      places_[i] = join_path(real, path_below(start, spelled));
      return true;
    });
  }
}

bool Reach::walk_reads(const UnitId& id, const Source& place) const {
  if (is_ignored(id.within()) || !selection_.wants(id.within())) return false;
  if (selection_.excluded != nullptr && selection_.excluded->has(id)) return false;
  if (claim_of(id.path) == Claim::image || !is_array_name(id.path)) return true;
  const Folder folder{storage_.tree_of(place), folder_holding(place)};
  const UnitId folder_id{std::string(folder_of(id.path)), id.within_at, id.source};
  const std::lock_guard lock(mutex_);
  auto known = has_images_.find(folder_id.path);
  if (known == has_images_.end())
    known = has_images_.emplace(folder_id.path, has_taken_images(folder, folder_id, selection_.filter)).first;
  return !known->second;
}

std::optional<size_t> Reach::reader_of(std::string_view real_path, const Source& place) const {
  std::optional<size_t> reader;
  any_start_of(real_path, [&](std::string_view start) {
    const auto source = sources_.find(start);
    if (source == sources_.end()) return false;
    const UnitId top = UnitId::of_source(names_[source->second], source->second);
    const std::string_view name = name_in(real_path);
    const bool reads = start != real_path
                           ? walk_reads(top.file_in(path_below(start, real_path)), place)
                           : (is_archive_name(name) ? !selection_.filter.excludes(name) : selection_.wants(name)) &&
                                 (selection_.excluded == nullptr || !selection_.excluded->has(top));
    if (reads) reader = source->second;
    return reads;
  });
  return reader;
}

bool Reach::holds(std::string_view real_path) const {
  return any_start_of(real_path, [&](std::string_view start) { return sources_.contains(start); });
}

bool Reach::leads_to_source(std::string_view real_path) const {
  return holds(real_path) || any_way_from(real_path, [](std::string_view /*name*/) { return true; });
}

bool Reach::any_way_from(std::string_view real_folder, const std::function<bool(std::string_view)>& test) const {
  const std::string start = std::string(real_folder) + (real_folder.ends_with('/') ? "" : "/");
  for (auto source = sources_.lower_bound(start); source != sources_.end() && source->first.starts_with(start);
       ++source) {
    const std::string_view rest = std::string_view(source->first).substr(start.size());
    if (test(rest.substr(0, rest.find('/')))) return true;
  }
  return false;
}

bool Reach::is_in_other_source(const Item& item, bool is_named, LastFolder& last) const {
  const std::string& top = places_[item.id.source];
  if (top.empty()) return false;
  if (sources_.at(top) != item.id.source) return true;
  // Only its content made it a container, and a walk goes by names.
  if (is_named && item.claim == Claim::container && claim_of(top) != Claim::container &&
      !holds_units(*item.file(), top, selection_.reading)) {
    return false;
  }
  const auto has_other_reader = [&](const std::string& path) {
    return reader_of(path, {item.id.path, path}).value_or(item.id.source) != item.id.source;
  };
  // A YAML file's images do not lie below it.
  const std::string path = is_yolo_name(top) ? "" : join_path(top, is_named ? "" : item.id.within());
  if (!path.empty() && has_other_reader(path)) return true;
  const std::string real_path = real_path_of(item, last);
  return !real_path.empty() && real_path != path && has_other_reader(real_path);
}

}  // namespace pixstat::inline dataset
