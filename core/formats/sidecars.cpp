#include "core/formats/sidecars.hpp"

#include "core/base/limits.hpp"
#include "core/conventions/companions.hpp"
#include "core/formats/registry.hpp"

namespace pixstat::inline formats {

bool affects_values(std::string_view path, const ByteSource& sidecar) {
  if (!path.ends_with(".xml") || sidecar.size() > limits::description_bytes) return true;
  Buffer text(sidecar.size());
  const std::string_view xml = as_text(text.bytes().first(sidecar.read_at(0, text.writable())));
  return xml.find("<NoDataValue") != std::string::npos || xml.find("NODATA_VALUES") != std::string::npos;
}

Skipped skipped_sidecar(std::string_view path, const ByteSource& sidecar) {
  Skipped skipped = skipped_file(path);
  const std::string_view image = owner_of_sidecar(path);
  if (is_image_name(image) && !takes_sidecars(image) && affects_values(path, sidecar))
    skipped.note = Note::sidecar_ignored;
  return skipped;
}

}  // namespace pixstat::inline formats
