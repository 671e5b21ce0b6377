#include "core/dataset/item.hpp"

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/image/unpack.hpp"

namespace pixstat {

Skipped skipped_file(std::string_view path) {
  const std::string_view extension = extension_of(path);
  return {extension.empty() || extension.size() > 12 ? "other file" : lower_case(extension) + " file"};
}

void make_plain(ArrayImage& array) {
  const ImageInfo& info = array.info;
  if (std::exchange(array.big_endian, false) && bytes_of(info.type) > 1)
    swap_byte_order(array.samples.writable(), bytes_of(info.type));
  if (!std::exchange(array.channels_first, false) || info.samples == 1) return;
  Buffer interleaved(array.samples.size());
  const size_t plane_bytes = array.samples.size() / info.samples;
  for (size_t plane = 0; plane < info.samples; ++plane) {
    interleave_plane(array.samples.data() + plane * plane_bytes, info.width * info.height, plane, info,
                     interleaved.data());
  }
  array.samples = std::move(interleaved);
}

size_t Item::weight() const {
  if (const auto* const file = std::get_if<FileBytes>(&content)) return file->bytes->size();
  if (const auto* const array = std::get_if<ArrayImage>(&content)) return array->samples.size();
  if (const auto* const remote = std::get_if<RemoteFile>(&content)) return remote->start.size();
  return 0;
}

}  // namespace pixstat
