#include "core/project/finding.hpp"

#include <fmt/format.h>

#include "core/base/address.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/base/working.hpp"
#include "core/conventions/folders.hpp"
#include "core/conventions/project_files.hpp"
#include "core/dataset/source.hpp"
#include "core/dataset/unread_project.hpp"
#include "core/formats/registry.hpp"
#include "core/project/yaml_tree.hpp"

namespace pixstat::inline project {
namespace {

/// The name in a document of a project that has none.
constexpr std::string_view nameless_project = "(text)";

std::string text_in(Stream& stream, const std::string& label) try {
  return yaml_text_of(std::string(as_text(stream.read_up_to(limits::project_bytes + 1).bytes())), label);
} catch (const BrokenContainer& damage) {
  throw Error(Failure::data, fmt::format("cannot read {}: its archive {}", printable(label), damage.what()));
}

std::string text_in(StoredFile& file, const std::string& label) try {
  return text_in(*file.open_stream([](uint64_t /*bytes*/) {}), label);
} catch (const std::system_error& error) {
  throw cannot_read(label, error.code());
}

/// At an address its name must tell, since every question costs a request.
bool may_be_folder(const Source& source, const Storage& storage) {
  if (is_stream(source)) return false;
  if (!is_address(source.location)) return storage.type_at(source) == FileType::folder;
  if (is_container_name(source.location) || is_image_name(source.location)) return false;
  // A script that serves a file may ignore what is added to its path.
  return !is_web(source.location) || storage.type_at(source) != FileType::file;
}

bool is_excluded(std::string_view path, const Options& options) {
  return Filter({}, options.exclude).excludes(path);
}

FoundProject given_as_text(const ScanRequest& request, const Storage& storage) {
  const Options& options = request.options;
  const std::string label = options.config.empty() ? "--project" : options.config;
  FoundProject found{FoundProject::Origin::text, yaml_text_of(options.project, label), label,
                     options.config.empty() ? std::string(nameless_project) : options.config};
  if (request.sources.size() == 1 && folder_of(found.path).empty() && may_be_folder(request.sources[0], storage))
    found.home = request.sources[0];
  return found;
}

FoundProject given_as_file(const ScanRequest& request, const Storage& storage) {
  const std::string& label = request.options.config;
  const Source file{label, request.config_location.empty() ? label : request.config_location};
  if (file.location == "-") throw Error(Failure::usage, "--config takes a file; give the text with --project");
  storage.roots.check(file.location, label);
  const auto tree = storage.tree_of(file)->for_few_lookups();
  const FileType type = tree->type_at(file);
  if (type == FileType::missing) throw tree->absence_of(file);
  if (type == FileType::folder || (type == FileType::other && storage.roots.is_set()))
    throw Error(Failure::data, printable(label) + " is not a file, so it cannot be a project file");
  const auto stored = type == FileType::other ? storage.file_at(file, true) : tree->file(file);
  return {FoundProject::Origin::config, text_in(*stored, label), label, std::string(name_in(label)),
          folder_holding(file)};
}

std::optional<FoundProject> at_top_of(const Source& source, bool is_alone, const Storage& storage) {
  if (!may_be_folder(source, storage)) return std::nullopt;
  const Source file = place_in(source, std::string(project_name));
  const auto tree = storage.tree_of(source)->for_few_lookups();
  // A bucket that is missing or closed is the source's fault, and is reported in its name.
  const auto stored = tree->find({is_address(source.location) ? source.label : file.label, file.location});
  if (!stored) return std::nullopt;
  if (!is_alone) throw unread_project(file.label, project_name);
  if (const auto* const location = stored->location(); location != nullptr && is_stream({"", *location}))
    throw Error(Failure::data, printable(file.label) + " is not a file, so it cannot be a project file");
  return FoundProject{FoundProject::Origin::dataset, text_in(*stored, file.label), file.label,
                      std::string(project_name), source};
}

/// A file that only seemed to lie at the top is no project file, so its faults wait until that is known.
struct ArchivedProject {
  std::string path;
  std::string text;
  std::optional<Error> fault;
};

ArchivedProject project_in(const Entry& entry, const std::string& label) try {
  const auto* const file = std::get_if<MemberFile>(&entry.content);
  if (file == nullptr)
    throw Error(Failure::data, printable(label) + " is only a link; pack with tar --dereference, or give --config");
  return {entry.name, text_in(*file->stream, label)};
} catch (const Error& error) {
  return {entry.name, "", error};
}

std::optional<ArchivedProject> search_archive(const ScanRequest& request, const Storage& storage, uint64_t max_bytes) {
  const Source& source = request.sources.front();
  const Working working({request.observer, source.label, &storage.stop});
  uint64_t bytes = 0;
  const auto tree = storage.tree_of(source)->for_few_lookups();
  const auto file = tree->file(source);
  const auto stream = file->open_stream([&](uint64_t count) {
    if (storage.stop.stop_requested()) throw cancelled();
    Working::poll();
    bytes += count;
  });
  const ReadOptions reading;
  ArchiveTop top;
  std::optional<ArchivedProject> found;
  try {
    const auto reader = open_reader(*stream, source.location, reading);
    while (found ? !folder_of(found->path).empty() : bytes <= max_bytes) {
      const std::optional<Entry> entry = reader->next();
      if (!entry) break;
      if (entry->name.empty() || is_ignored(entry->name)) continue;
      if (top.add(entry->name) && !is_excluded(entry->name, request.options))
        found = project_in(*entry, join_path(source.label, entry->name));
      if (found && !top.holds(found->path)) found.reset();
    }
  } catch (const BrokenContainer&) {  // The scan will meet the same damage, and report it.
  }
  return found;
}

}  // namespace

bool seeks_project(const ScanRequest& request) {
  const Options& options = request.options;
  return !request.project && options.layout == LayoutMode::automatic && !is_excluded(project_name, options);
}

std::optional<FoundProject> find_project(const ScanRequest& request, const Storage& storage) {
  for (const Source& source : request.sources) {
    if (name_in(source.location) != project_name) continue;
    throw Error(Failure::usage, fmt::format("{} is a project file, not a dataset; scan the folder that it describes, "
                                            "with the option config if the file is somewhere else",
                                            printable(source.label)));
  }
  if (!request.options.project.empty()) return given_as_text(request, storage);
  if (!request.options.config.empty()) return given_as_file(request, storage);
  if (!seeks_project(request)) return std::nullopt;
  for (const Source& source : request.sources) {
    if (auto found = at_top_of(source, request.sources.size() == 1, storage)) return found;
  }
  return std::nullopt;
}

std::optional<FoundProject> find_project_in_archive(const ScanRequest& request, const Storage& storage,
                                                    uint64_t max_bytes) try {
  if (is_folder(request.sources.front())) return std::nullopt;
  std::optional<ArchivedProject> found = search_archive(request, storage, max_bytes);
  if (!found) return std::nullopt;
  if (found->fault) throw Error(*found->fault);
  return FoundProject{FoundProject::Origin::dataset, std::move(found->text),
                      join_path(request.sources.front().label, found->path), found->path};
} catch (const std::system_error& error) {
  throw cannot_read(request.sources.front().label, error.code());
}

}  // namespace pixstat::inline project
