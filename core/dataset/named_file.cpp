#include "core/dataset/named_file.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "core/base/text.hpp"
#include "core/base/unit_facts.hpp"
#include "core/conventions/folders.hpp"
#include "core/dataset/permit.hpp"
#include "core/dataset/storage.hpp"
#include "core/formats/image_file.hpp"
#include "core/formats/registry.hpp"
#include "core/formats/tables/image_mode.hpp"
#include "core/fs/location.hpp"

namespace pixstat::inline dataset {
namespace {

/// Past so many members, the directories of earlier zips are forgotten.
constexpr size_t max_indexed_members = 2'000'000;

/// An absolute path as seen from the table's folder.
std::string from_folder_of(const StoredFile& table, const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  if (path.is_relative() || table.location() == nullptr) return path;
  std::error_code unknown;
  return fs::relative(path.parent_path(), fs::absolute(*table.location()).parent_path(), unknown) / path.filename();
}

/// The source of a table that a walk has found, or else the table's folder.
Source source_folder_of(const Item& table) {
  if (!table.folder) return {};
  Source folder = table.folder->place;
  for (std::string_view up = folder_of(table.id.within()); table.folder->listing && !up.empty(); up = folder_of(up))
    folder = folder_holding(folder);
  return folder;
}

/// Reports a file that cannot be opened as the row's fault.
template <class Use>
auto with_named_file(StoredFile& file, Use use) try {
  const SharedBytes bytes = file.open([](uint64_t /*bytes*/) {});
  if (!bytes) throw BadImage(ProblemKind::unreadable, "the file that the row names is not a regular file");
  return use(bytes);
} catch (const std::system_error& error) {
  if (!is_about_the_file(error.code())) throw;
  throw BadImage(ProblemKind::unreadable, "the file that the row names cannot be read: " + error.code().message());
}

/// A file that is opened only when a worker decodes it.
class NamedImage final : public Unit {
 public:
  explicit NamedImage(std::unique_ptr<StoredFile> file) : file_(std::move(file)) {}

  size_t held_bytes() const override { return 0; }
  Fingerprint decode(UnitSink& sink) override {
    return with_named_file(*file_, [&](const SharedBytes& bytes) { return image_unit(bytes, "")->decode(sink); });
  }

 private:
  std::unique_ptr<StoredFile> file_;
};

}  // namespace

Skipped row_of_scanned_file(const UnitId& row) {
  const bool has_split = row.facts && !row.facts->split.empty();
  return {"row with the path of a scanned file", has_split ? std::optional(Note::splits_in_list) : std::nullopt};
}

Failed unfollowed_row(std::string_view path, std::string_view why) {
  const auto zipped = ZippedPath::parse(path);
  const auto shown = [](std::string_view part) { return printable(name_in(shown_address(part)).substr(0, 200)); };
  return {ProblemKind::unreadable,
          fmt::format("the row holds only a path to {}, {}",
                      zipped ? shown(zipped->member) + " in " + shown(zipped->archive) : shown(path), why)};
}

/// Whether the listing that found the table finds this file too, or this member of it.
bool RowFollower::is_found_too(const std::string& path, std::string_view member) const {
  if (!table_.folder || !table_.folder->listing || (!member.empty() && !is_archive_name(path))) return false;
  const std::optional<std::string> file =
      is_address(path) ? Permit{source_folder_of(table_)}.below_base(path)
                       : normal_path(join_path(folder_of(table_.id.within()), from_folder_of(*table_.file(), path)));
  if (!file) return false;
  const std::string within = join_path(*file, member);
  return !is_within(*file, "..") && !is_ignored(within) && selection_.filter.takes(within);
}

std::unique_ptr<StoredFile> RowFollower::member_of(std::shared_ptr<StoredFile> zip, const ZippedPath& path) {
  const std::string key(path.archive);
  if (!zips_.contains(key)) {
    if (indexed_members_ > max_indexed_members) {
      zips_.clear();
      indexed_members_ = 0;
    }
    ZipIndex index = with_named_file(*zip, [](const SharedBytes& bytes) { return index_zip(*range_stream(bytes)); });
    indexed_members_ += index.size() + 1;
    zips_.emplace(key, std::move(index));
  }
  const ZipIndex& index = zips_.at(key);
  const auto found = index.find(std::string(path.member));
  if (found == index.end()) return nullptr;
  return deferred_file([zip = std::move(zip), member = found->second] {
    return with_named_file(
        *zip, [&](const SharedBytes& bytes) { return std::make_shared<MemorySource>(read_zipped(*bytes, member)); });
  });
}

std::unique_ptr<StoredFile> RowFollower::find(const std::string& path) const {
  if (!table_.folder || path.find('\0') != std::string::npos) return nullptr;
  return path.starts_with('/') ? table_.folder->tree->find({"a path in " + table_.file()->label(), path})
                               : table_.folder->find(path);
}

std::unique_ptr<StoredFile> RowFollower::find_address(const std::string& address) const {
  if (selection_.storage == nullptr) return nullptr;
  const Source base = source_folder_of(table_);
  Permit::of(base.location, base, selection_.storage->fetches).check(address);
  return selection_.storage->file_at(source_at(address));
}

void RowFollower::follow(const NamedFile& named, Item& row) try {
  const auto zipped = ZippedPath::parse(named.path);
  const std::string path(zipped ? zipped->archive : named.path);
  const auto reject = [&](std::string_view why) { row.content = unfollowed_row(named.path, why); };
  if (is_address(path) && !is_web(path) && !is_hub(path))
    return reject("and only http, https and hf addresses are fetched");
  auto file = is_address(path) ? find_address(path) : find(path);
  if (!file) return reject("where there is no file that can be read");
  if (is_found_too(path, zipped ? zipped->member : "")) {
    row.content = row_of_scanned_file(row.id);
    return;
  }
  if (zipped) file = member_of(std::move(file), *zipped);
  if (!file) return reject("which lacks that member, or has no zip directory that can be read");
  if (named.mode.empty()) {
    row.content = std::move(file);
    row.claim = Claim::image;
  } else {
    row.content = in_image_mode(std::make_unique<NamedImage>(std::move(file)), named.mode);
  }
} catch (const BadImage& error) {
  row.content = Failed{error.kind(), error.what()};
}

}  // namespace pixstat::inline dataset
