// OpenCV decodes the pixels. It asks for channels by name and makes up zeros for those that are missing, so the
// header's list is read here first.
#include <algorithm>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/formats/images/decoders.hpp"
#include "core/formats/images/opencv.hpp"

namespace pixstat {
namespace {

std::string_view take(std::string_view& rest, size_t size) {
  if (size > rest.size()) throw BadImage(ProblemKind::truncated, "the file ends inside its header");
  return std::exchange(rest, rest.substr(size)).substr(0, size);
}

std::string_view take_name(std::string_view& rest) {
  const std::string_view name = take(rest, rest.find('\0'));
  take(rest, 1);
  return name;
}

/// They point into the file. After 8 bytes, its header is a list of name, type, size and value.
std::vector<std::string_view> channel_names(std::string_view file) {
  take(file, 8);
  for (std::string_view name; !(name = take_name(file)).empty();) {
    take_name(file);
    std::string_view value = take(file, load_little_endian<uint32_t>(as_bytes(take(file, 4)).data()));
    if (name != "channels") continue;
    std::vector<std::string_view> names;
    for (std::string_view channel; !(channel = take_name(value)).empty(); take(value, 16)) names.push_back(channel);
    return names;
  }
  throw BadImage(ProblemKind::corrupt, "its header lists no channels");
}

}  // namespace

void decode_exr(const ByteSource& file, PixelSink& sink) {
  const Bytes bytes = file.bytes();
  const std::vector<std::string_view> names = channel_names(as_text(bytes));
  if (names.size() == 1 && names[0].size() == 1) {  // A depth map's Z, say, is read as gray under gray's name.
    const auto at = static_cast<size_t>(as_bytes(names[0]).data() - bytes.data());
    return decode_in_module({bytes.first(at), as_bytes("Y"), bytes.subspan(at + 1)}, false, nullptr, sink);
  }
  const auto count = [&](std::initializer_list<std::string_view> wanted) {
    return static_cast<size_t>(std::count_if(
        names.begin(), names.end(), [&](auto name) { return std::count(wanted.begin(), wanted.end(), name); }));
  };
  const bool is_rgb = count({"R", "G", "B"}) == 3;
  if (!is_rgb && (count({"Y"}) == 0 || count({"Y", "RY", "BY", "A"}) != names.size())) {
    throw BadImage(ProblemKind::unsupported, "an EXR with the channels " + list_of({names.begin(), names.end()}) +
                                                 " is not supported; save them as TIFF or .npy");
  }
  decode_in_module({bytes}, false, nullptr, sink);
  if (is_rgb && count({"R", "G", "B", "A"}) != names.size()) sink.note(Note::channels_dropped);
}

}  // namespace pixstat
