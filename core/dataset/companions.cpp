#include "core/dataset/companions.hpp"

#include <filesystem>

#include "core/base/packing.hpp"
#include "core/conventions/companions.hpp"
#include "core/dataset/neighbours.hpp"
#include "core/formats/volumes/detached.hpp"

namespace pixstat::inline dataset {
namespace {

SharedBytes open_if_readable(StoredFile& file) try {
  return file.open([](uint64_t /*bytes*/) {});
} catch (const std::system_error& error) {
  if (!is_about_the_file(error.code())) throw;
  return nullptr;
}

/// A link that shares a file may ignore the name at its end, and so give the image for its own sidecar.
bool is_echo_of(StoredFile& image, StoredFile& sidecar) {
  const SharedBytes ours = open_if_readable(image);
  const SharedBytes theirs = open_if_readable(sidecar);
  return ours && theirs && ours->size() == theirs->size() &&
         std::ranges::equal(bytes_at(*ours, 0).bytes(), bytes_at(*theirs, 0).bytes());
}

/// The first of the files that the header names, or else a namesake of the size that it implies.
std::optional<Companion> data_file_of(std::string_view header_name, const ByteSource& header, const Folder& folder) {
  for (std::string& name : data_names_of(header_name, header)) {
    if (auto file = folder.find(name)) return Companion{std::move(name), std::move(file)};
  }
  std::optional<Companion> found;
  if (const std::optional<uint64_t> size = data_bytes_of(header)) {
    folder.any_file(std::string(without_extension(header_name)) + '.', [&](std::string_view name) {
      auto file = may_be_data_of(header_name, name) ? folder.find(name) : nullptr;
      const SharedBytes bytes = file ? open_if_readable(*file) : nullptr;
      if (bytes && bytes->size() == size) found = {std::string(name), std::move(file)};
      return found.has_value();
    });
  }
  return found;
}

bool has_modalities(std::string_view path, const Folder* folder) {
  if (is_nnunet_folder(name_in(folder_of(path)))) return true;
  if (folder == nullptr) return false;
  const std::string whole_path = std::filesystem::absolute(folder->place_of(name_in(path)).location).lexically_normal();
  if (is_nnunet_folder(name_in(folder_of(whole_path)))) return true;
  for (const std::string& place : descriptions_of(path)) {
    if (const auto description = description_at(*folder, place)) return description->channel_names.size() > 1;
  }
  return false;
}

/// Null also where the roots or a bucket's policy keep it hidden.
std::unique_ptr<StoredFile> find_within_reach(const Folder& folder, const std::string& path) try {
  return folder.find(path);
} catch (const Error& error) {
  if (error.failure() != Failure::forbidden && (error.failure() != Failure::data || !path.starts_with(".."))) throw;
  return nullptr;
}

}  // namespace

Surroundings surroundings_of(std::string_view path, StoredFile& file, const Folder* folder,
                             const ReadOptions* options) {
  Surroundings around{&file, options};
  if (!descriptions_of(path).empty()) around.has_modalities = [=] { return has_modalities(path, folder); };
  if (folder == nullptr) return around;
  for (std::string& name : sidecars_of(name_in(path))) {
    auto sidecar = folder->find(name);
    if (sidecar && (folder->tree->can_list() || !is_echo_of(file, *sidecar)))
      around.companions.push_back({std::move(name), std::move(sidecar)});
  }
  const SharedBytes header = is_header_name(path) ? open_if_readable(file) : nullptr;
  if (auto data = header ? data_file_of(name_in(path), *header, *folder) : std::nullopt)
    around.companions.push_back(std::move(*data));
  return around;
}

std::optional<std::string> version_of_companions(const Surroundings& around) try {
  std::string versions = around.has_modalities && around.has_modalities() ? "modalities" : "";
  for (const Companion& companion : around.companions) {
    const FileVersion version = version_of(*companion.file);
    if (version.identity.empty()) return std::nullopt;
    versions += packed(companion.name, version.identity, version.state);
  }
  return versions;
} catch (const std::runtime_error&) {
  return std::nullopt;  // If the decoder needs that file, it will say what is wrong.
}

std::optional<Description> description_at(const Folder& folder, const std::string& path) try {
  const auto file = find_within_reach(folder, path);
  const SharedBytes bytes = file ? file->open([](uint64_t /*bytes*/) {}) : nullptr;
  return bytes ? Description::read(*bytes, folder.place_of(path).label) : std::nullopt;
} catch (const std::system_error& error) {
  throw cannot_read(folder.place_of(path).label, error.code());
}

}  // namespace pixstat::inline dataset
