#include "core/dataset/archive_members.hpp"

#include <fmt/format.h>

#include "core/base/fingerprint.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/conventions/companions.hpp"
#include "core/conventions/folders.hpp"
#include "core/conventions/words.hpp"
#include "core/dataset/glob_watch.hpp"
#include "core/dataset/named_file.hpp"
#include "core/dataset/unread_project.hpp"
#include "core/dataset/walker.hpp"
#include "core/formats/registry.hpp"
#include "core/formats/sidecars.hpp"
#include "core/formats/volumes/detached.hpp"

namespace pixstat::inline dataset {
namespace {

/// A member that is named like a data file is kept up to this size, in case its header comes next.
constexpr uint64_t max_kept_data_bytes = uint64_t{256} << 20;
/// The hashes of so many names take 32 MiB. In a larger archive, any name may have passed.
constexpr size_t max_passed_names = size_t{4} << 20;
constexpr int max_link_hops = 8;

template <class Test>
bool any_folder_format(Test test) {
  return std::ranges::any_of(folder_formats(), [&](const Format* format) { return test(*format); });
}

bool is_store_part(std::string_view path) {
  return any_folder_format([&](const Format& format) { return format.is_part(name_in(path)); });
}

bool is_store_marker(std::string_view path) {
  return any_folder_format([&](const Format& format) { return is_one_of(name_in(path), format.markers); });
}

/// A store's own hidden files are not.
bool is_passed_over(std::string_view path) {
  return is_ignored(path) && (!is_store_part(path) || is_ignored(folder_of(path)));
}

/// Whether a link of this name is worth a second reading, and a report if that does not find its target.
bool may_hold_pixels(std::string_view path) {
  return might_be_image(path) || is_container_name(path) || takes_sidecars(owner_of_sidecar(path)) ||
         is_store_part(path);
}

/// Stands in for an image that will not be decoded.
std::unique_ptr<StoredFile> unread_file() {
  return memory_file(std::make_shared<MemorySource>(Bytes()));
}

/// Null if it cannot be read, which its worker will report.
SharedBytes bytes_of(const FileMaker& file) try { return file()->open(nullptr); } catch (const BadImage&) {
  return nullptr;
}

}  // namespace

bool ArchiveMembers::add(const std::string& name, const MemberFile& member) {
  plain_.reset();
  note_name(name);
  if (selection_.globs) selection_.globs->read_member_name(name);
  if (is_passed_over(name)) return false;
  watch_for_project(name);
  if (takes_sidecars(owner_of_sidecar(name))) {
    add_sidecar(name, member);
    return false;
  }
  release_image();
  UnitId id = archive_.file_in(name);
  if (waits_for_end(name, id, member)) {
    shelf_.keep(name, member);
    return false;
  }
  if (add_data_file(name, member) || !selection_.wants(id.within())) return false;

  const Claim claim = claim_of(name);
  if (claim != Claim::nothing) note_folders_of(name);
  if (claim == Claim::image) {
    note_image(name, id);
    add_image(name, std::move(id), member);
  } else if (claim == Claim::container || may_be_container(*member.stream, name, selection_.reading)) {
    return selection_.lists(id) && add_container(name, std::move(id), member);
  } else if (has_data_ending(name) && member.size.value_or(UINT64_MAX) <= max_kept_data_bytes) {
    keep_as_last_data(name, member);
  } else if (is_description_name(name) && member.size.value_or(0) <= limits::description_bytes) {
    shelf_.keep(name, member);
    give(name, shelf_.find(name));
    given_.insert(id.path);
  } else {
    give(name, Shelf::take({member.stream, member.size}, !owner_of_sidecar(name).empty()));
  }
  return false;
}

bool ArchiveMembers::add_if_alike(std::string_view name) {
  const size_t stem_at = plain_ ? plain_->folder.size() : 0;
  const bool is_alike = plain_ && name.starts_with(plain_->folder) && name.ends_with(plain_->extension) &&
                        name.find('/', stem_at) == std::string_view::npos;
  if (!is_alike || !ready_.empty() || is_ignored(name.substr(stem_at)) || !copies_.add_if_original(name)) return false;
  note_name(name);
  return true;
}

void ArchiveMembers::note_name(std::string_view name) {
  if (passed_.size() < max_passed_names) passed_.push_back(hash_of_path(name));
}

bool ArchiveMembers::add_container(const std::string& name, UnitId id, const MemberFile& member) {
  if (copies_.needs_whole(name, member)) {
    shelf_.keep(name, member);
    release({name});
    return false;
  }
  if (!copies_.is_copy(name, member)) return true;
  selection_.skip(ready_.emplace_back(Item::of_file(std::move(id), nullptr)), skipped_copy());
  return false;
}

void ArchiveMembers::watch_for_project(const std::string& name) {
  if (selection_.seeks_project && archive_.within().empty() && top_.add(name) && !selection_.filter.excludes(name))
    throw unread_project(join_path(archive_.path, name), name);
}

bool ArchiveMembers::waits_for_end(const std::string& name, const UnitId& id, const MemberFile& member) {
  if (is_hub_blob(name)) return true;
  if (is_store_marker(name)) findings_.stores.emplace(folder_of(id.path));
  for (std::string_view folder = id.path; folder.size() > archive_.path.size();) {
    folder = folder_of(folder);
    const auto is_named_so = [&](const Format& format) { return folder.ends_with(format.folder_extension); };
    if (name_in(folder) == hub_snapshots) snapshots_.emplace(name, 0, name.size() + folder.size() + 1 - id.path.size());
    if (findings_.stores.contains(folder) || any_folder_format(is_named_so)) {
      const UnitId store{std::string(folder), id.within_at};
      return store.within().empty() || selection_.enters(store.within());
    }
  }
  if (!is_store_part(name)) return false;
  // A number may also name a DICOM file. If it names a chunk that only begins like one, `settle` finds that out.
  if (!selection_.filter.excludes(id.within()) && !is_decodable(member.stream->peek(sniff_bytes))) return true;
  note_folders_of(name);
  return false;
}

void ArchiveMembers::note_folders_of(const std::string& name) {
  if (last_folder_ == folder_of(name)) return;
  last_folder_ = folder_of(name);
  for (std::string_view folder = name; !folder.empty() && passed_.size() < max_passed_names;) {
    folder = folder_of(folder);
    passed_.push_back(hash_of_path(std::string(folder) + '/'));
  }
}

void ArchiveMembers::note_image(const std::string& name, const UnitId& id) {
  auto& folders = findings_.folders_with_images;
  if (!folders.contains(folder_of(id.path)) && is_decodable_name(name)) folders.emplace(folder_of(id.path));
}

void ArchiveMembers::add_image(const std::string& name, UnitId id, const MemberFile& member) {
  if (is_header_name(name) && member.size.value_or(0) <= max_volume_header_bytes) return add_header(name, member);
  const bool is_read = (selection_.owns(id) && selection_.may_decode(id)) || copies_.needs_image(name, id);
  FileMaker file = unread_file;
  if (is_read) file = Shelf::take(member, false);
  if (!may_have_companions(name)) {
    if (headers_.empty() && without_compression(name) == name)
      plain_ = {name.substr(0, name.rfind('/') + 1), std::string(extension_of(name))};
    return ready_.push_back({std::move(id), file(), Claim::image});
  }
  held_image_ = name;
  held_file_ = std::move(file);
}

void ArchiveMembers::release_image() {
  if (!held_file_) return;
  std::vector<std::string> names{held_image_};
  for (std::string& sidecar : sidecars_of(held_image_)) {
    const auto late = findings_.late_sidecars.find(join_path(archive_.path, sidecar));
    if (late != findings_.late_sidecars.end()) shelf_.put(sidecar, late->second);
    if (shelf_.find(sidecar)) names.push_back(std::move(sidecar));
  }
  if (names.size() == 1 && takes_sidecars(held_image_)) return give(held_image_, std::exchange(held_file_, nullptr));
  shelf_.put(held_image_, std::exchange(held_file_, nullptr));
  release(names);
}

/// A sidecar comes with its image, so the globs are asked about that too.
void ArchiveMembers::add_sidecar(const std::string& name, const MemberFile& member) {
  const UnitId id = archive_.file_in(name);
  const bool is_wanted = selection_.wants(id.within());
  if ((!is_wanted && !selection_.wants(owner_of_sidecar(id.within()))) || findings_.late_sidecars.contains(id.path))
    return;
  shelf_.keep(name, member);
  const SharedBytes bytes = name.ends_with(".xml") ? bytes_of(shelf_.find(name)) : nullptr;
  if (bytes && !affects_values(name, *bytes)) release({name});
}

void ArchiveMembers::add_header(const std::string& name, const MemberFile& member) {
  shelf_.keep(name, member);
  const SharedBytes bytes = bytes_of(shelf_.find(name));
  const std::vector<std::string> data_names = bytes ? data_names_of(name, *bytes) : std::vector<std::string>();
  if (data_names.empty()) return release({name});
  headers_.add(name, data_names, data_bytes_of(*bytes));
  std::vector<std::string> names = headers_.take(last_data_, std::nullopt);
  if (names.empty()) return;
  names.push_back(last_data_);
  release(names);
}

bool ArchiveMembers::add_data_file(const std::string& name, const MemberFile& member) {
  std::vector<std::string> names = headers_.take(name, member.size);
  if (names.empty()) return false;
  keep_as_last_data(name, member);
  names.push_back(name);
  release(names);
  return true;
}

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): clang-tidy 14 loses track of a std::function that is moved
void ArchiveMembers::keep_as_last_data(const std::string& name, const MemberFile& member) {
  if (!last_data_.empty()) release({std::exchange(last_data_, "")});
  last_data_ = name;
  shelf_.put(name, Shelf::take(member, true));
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

void ArchiveMembers::give(const std::string& name, const FileMaker& file) {
  ready_.push_back(Item::of_file(archive_.file_in(name), file()));
}

void ArchiveMembers::release(const std::vector<std::string>& names) {
  const std::string folder(folder_of(names.front()));
  std::vector<std::string> with_descriptions = names;
  for (const std::string& path : descriptions_of(names.front()))
    with_descriptions.push_back(normal_path(join_path(folder, path)));
  const std::unique_ptr<Feed> walker = walk_shelf(folder, with_descriptions);
  while (std::optional<Item> item = next_of(*walker)) ready_.push_back(std::move(*item));
  for (const std::string& name : names) {
    if (name == last_data_) {  // Another header may name it too.
      given_.insert(join_path(archive_.path, name));
    } else {
      given_.erase(join_path(archive_.path, name));
      shelf_.erase(name);
    }
  }
}

std::unique_ptr<Feed> ArchiveMembers::walk_shelf(const std::string& folder, const std::vector<std::string>& names) {
  const auto tree = std::make_shared<FileIndex>();
  for (const std::string& name : names) {
    if (FileMaker file = shelf_.find(name)) tree->add(name, std::move(file));
  }
  if (folder.empty()) {
    for (const std::string& snapshots : snapshots_) tree->add(snapshots, nullptr);
  }
  UnitId id = archive_.file_in(folder);
  const Source place{id.path, folder};
  return walk(*tree, place, std::move(id), selection_);
}

std::optional<Item> ArchiveMembers::next_of(Feed& walker) {
  std::optional<Item> item = walker.next();
  while (item && given_.contains(item->id.path)) item = walker.next();
  return item;
}

void ArchiveMembers::add(const std::string& name, const MemberLink& link) {
  // A link to itself is how tar stores a file that it was given twice.
  if (is_passed_over(name) || link.target == name) return;
  watch_for_project(name);
  if (links_.size() == limits::waiting_members)
    throw BrokenContainer(fmt::format("holds more than {}", count_of(links_.size(), "link")));
  note_name(name);
  links_.insert_or_assign(name, link.target);
}

void ArchiveMembers::add_row(Item row, const std::string& name) {
  if (rows_.size() == limits::waiting_members)
    throw BrokenContainer(fmt::format("has more than {} that name files", count_of(rows_.size(), "row")));
  rows_.emplace_back(std::move(row), name);
}

bool ArchiveMembers::has_passed(const std::string& name) const {
  return passed_.size() == max_passed_names || std::ranges::binary_search(passed_, hash_of_path(name));
}

const std::string& ArchiveMembers::target_of(const std::string& link) const {
  const std::string* target = &link;
  for (int hop = 0; hop < max_link_hops && links_.contains(*target); ++hop) target = &links_.at(*target);
  return *target;
}

bool ArchiveMembers::misses_members() {
  release_image();
  if (!links_.empty() || !rows_.empty() || !shelf_.names().empty()) std::ranges::sort(passed_);
  for (const auto& [name, first_target] : links_) {
    const std::string& target = target_of(name);
    const bool is_needed = may_hold_pixels(name) || has_data_ending(name) || is_description_name(name);
    if (is_needed && !shelf_.find(target) && has_passed(target)) missed_.insert(target);
  }
  return !missed_.empty() || !headers_.empty();
}

void ArchiveMembers::fetch(const std::string& name, const MemberFile& member) {
  std::vector<std::string> headers = headers_.take(name, member.size);
  const bool is_target = missed_.erase(name) > 0;
  if (headers.empty() && !is_target) return;
  is_target ? shelf_.keep(name, member) : shelf_.put(name, Shelf::take(member, true));
  given_.insert(join_path(archive_.path, name));
  if (is_target) return;  // Its headers, if it has any, are walked at the end.
  headers.push_back(name);
  release(headers);
}

void ArchiveMembers::resolve_link(const std::string& name) {
  const UnitId id = archive_.file_in(name);
  const bool is_wanted = selection_.wants(id.within());
  if (FileMaker file = shelf_.find(target_of(name))) {
    if (is_wanted) note_image(name, id);
    headers_.take(name, std::nullopt);
    return shelf_.put(name, std::move(file));
  }
  if (is_wanted && is_container_name(name) && !is_array_name(name))
    throw BrokenContainer(fmt::format("holds {} only as a link", printable(name)));
  const BadImage missing(ProblemKind::unreadable,
                         "it is a link whose target is not a file of the archive, or came earlier in a pipe or an "
                         "inner archive; pack with tar --dereference --hard-dereference");
  if (is_store_part(name) || !owner_of_sidecar(name).empty()) {  // Whoever needs it must not take it for absent.
    shelf_.put(name, failing_file(missing));
  } else if (is_wanted) {
    ready_.push_back({id, may_hold_pixels(name) ? Unread(Failed{missing.kind(), missing.what()}) : skipped_file(name)});
  }
}

/// Looks for what went to the workers without this member, although it should not have.
void ArchiveMembers::settle(const std::string& name) {
  const std::string folder(folder_of(name));
  if (is_store_marker(name) && std::ranges::binary_search(passed_, hash_of_path(folder + '/'))) {
    findings_.has_late_store = true;
    if (!findings_.can_be_read_again) {
      throw BrokenContainer(
          fmt::format("has {} after other files of its store, in a stream that cannot be read twice; end the store's "
                      "name with .zarr",
                      printable(name)));
    }
  }
  const std::string image(owner_of_sidecar(name));
  if (!takes_sidecars(image) || shelf_.find(image) || !has_passed(image)) return;
  const UnitId id = archive_.file_in(name);
  if (findings_.late_sidecars.emplace(id.path, shelf_.find(name)).second)
    ready_.push_back({id, Skipped{"", Note::sidecar_late}});
}

void ArchiveMembers::finish() {
  for (const auto& [name, target] : links_) resolve_link(name);
  for (const std::string& header : headers_.names()) {
    shelf_.put(header, failing_file({ProblemKind::unreadable,
                                     "its data file is missing from the archive, or came earlier in a pipe; scan the "
                                     "archive as a file, or pack each header before its data file"}));
  }
  const std::vector<std::string> names = shelf_.names();
  for (const std::string& name : names) settle(name);
  last_walk_ = walk_shelf("", names);
}

std::optional<Item> ArchiveMembers::next_row() {
  if (rows_.empty()) return std::nullopt;
  auto [row, name] = std::move(rows_.front());
  rows_.pop_front();
  const bool is_scanned = !is_ignored(name) && selection_.wants(archive_.file_in(name).within()) && has_passed(name);
  row.content = is_scanned ? Unread(row_of_scanned_file(row.id))
                           : unfollowed_row(name, "which is not among the archive's scanned files");
  return std::move(row);
}

std::optional<Item> ArchiveMembers::next() {
  std::optional<Item> item = next_member();
  if (item && copies_.is_copy(*item)) selection_.skip(*item, skipped_copy());
  return item;
}

std::optional<Item> ArchiveMembers::next_member() {
  if (ready_.empty()) {
    if (!last_walk_) return std::nullopt;
    std::optional<Item> item = next_of(*last_walk_);
    return item ? std::move(item) : next_row();
  }
  Item item = std::move(ready_.front());
  ready_.pop_front();
  return item;
}

}  // namespace pixstat::inline dataset
