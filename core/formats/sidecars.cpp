#include "core/formats/sidecars.hpp"

#include <array>

#include "core/base/limits.hpp"
#include "core/base/packing.hpp"
#include "core/base/path.hpp"
#include "core/formats/registry.hpp"
#include "core/formats/volumes/detached.hpp"
#include "core/formats/volumes/nifti.hpp"

namespace pixstat::inline formats {

extern const Format tiff_format;

namespace {

constexpr std::array<std::string_view, 3> sidecar_endings{".aux.xml", ".msk", ".MSK"};

bool takes_sidecars(std::string_view image) {
  return has_extension(image, tiff_format.extensions);
}

/// Empty if it has no such ending.
std::string_view without_sidecar_ending(std::string_view path) {
  for (const std::string_view ending : sidecar_endings) {
    if (path.ends_with(ending)) return path.substr(0, path.size() - ending.size());
  }
  return {};
}

}  // namespace

std::vector<std::string> sidecars_of(std::string_view image) {
  std::vector<std::string> paths;
  if (!takes_sidecars(image)) return paths;
  for (const std::string_view ending : sidecar_endings) paths.push_back(std::string(image).append(ending));
  return paths;
}

std::string_view image_of_sidecar(std::string_view path) {
  const std::string_view image = without_sidecar_ending(path);
  return !image.empty() && takes_sidecars(image) ? image : std::string_view();
}

bool is_sidecar_name(std::string_view path) {
  return !without_sidecar_ending(path).empty();
}

bool affects_values(std::string_view path, const ByteSource& sidecar) {
  if (!path.ends_with(".xml") || sidecar.size() > limits::description_bytes) return true;
  Buffer text(sidecar.size());
  const std::string_view xml = as_text(text.bytes().first(sidecar.read_at(0, text.writable())));
  return xml.find("<NoDataValue") != std::string::npos || xml.find("NODATA_VALUES") != std::string::npos;
}

Skipped skipped_sidecar(std::string_view path, const ByteSource& sidecar) {
  Skipped skipped = skipped_file(path);
  const std::string_view image = without_sidecar_ending(path);
  if (is_image_name(image) && !takes_sidecars(image) && affects_values(path, sidecar))
    skipped.note = Note::sidecar_ignored;
  return skipped;
}

std::optional<std::string> version_of_sidecars(StoredFile& image, std::string_view path) try {
  std::string versions = has_modalities(path, &image) ? "modalities" : "";
  const bool is_header = is_header_name(path);
  for (const std::string& name : is_header ? data_names_of(path, image) : sidecars_of(name_in(path))) {
    const auto sidecar = image.sibling(name);
    if (!sidecar) continue;
    sidecar->track_version();
    sidecar->open(nullptr);
    const FileVersion version = sidecar->version();
    if (version.identity.empty()) return std::nullopt;
    versions += packed(name, version.identity, version.state);
    if (is_header) break;
  }
  return versions;
} catch (const std::runtime_error&) {
  return std::nullopt;  // If the decoder needs that file, it will say what is wrong.
}

}  // namespace pixstat::inline formats
