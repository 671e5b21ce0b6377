#include "core/formats/volumes/detached.hpp"

#include <fmt/format.h>

#include <array>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/formats/registry.hpp"

namespace pixstat::inline formats {
namespace {

/// From a server, a data file up to this size is fetched at once, and a larger one range by range.
constexpr uint64_t max_fetched_data_bytes = uint64_t{1} << 30;

SharedBytes within_reach(SharedBytes data, PixelSink& sink) {
  if (data->seeks_quickly() || data->size() > max_fetched_data_bytes) return data;
  sink.reserve(data->size());
  Buffer all(data->size());
  all.resize(data->read_at(0, all.writable()));
  return std::make_shared<MemorySource>(std::move(all));
}

const Format* format_of_header(const ByteSource& header) {
  std::array<uint8_t, sniff_bytes> head{};
  return sniff(Bytes(head).first(header.read_at(0, head)));
}

}  // namespace

std::vector<std::string> usual_data_names(std::string_view header_name, std::string_view endings) {
  const std::string stem(without_extension(without_compression(header_name)));
  std::vector<std::string> names;
  if (has_data_ending(stem)) names.push_back(stem);
  for (const std::string_view ending : split(endings, ' ')) names.push_back(stem + in_case_of(header_name, ending));
  if (!has_data_ending(stem) && !stem.empty() && !is_image_name(stem)) names.push_back(stem);
  return names;
}

std::vector<std::string> data_names_of(std::string_view path, const ByteSource& header) try {
  if (!is_header_name(path)) return {};
  const Format* const format = format_of_header(header);
  if (format == nullptr || format->data_names == nullptr) return {};
  return format->data_names(header, name_in(path));
} catch (const BadImage&) {
  return {};  // The decoder will say what is wrong.
}

std::optional<uint64_t> data_bytes_of(const ByteSource& header) try {
  const Format* const format = format_of_header(header);
  return format != nullptr && format->data_bytes != nullptr ? format->data_bytes(header) : std::nullopt;
} catch (const BadImage&) {
  return std::nullopt;
}

bool may_be_data_of(std::string_view header_path, std::string_view path) {
  return without_extension(path) == without_extension(header_path) && !is_header_name(path) && !is_image_name(path) &&
         !is_container_name(path);
}

std::string checked_data_name(std::string_view name) {
  while (name.starts_with("./")) name.remove_prefix(2);
  const auto is_plain = [](std::string_view part) { return !part.empty() && !part.starts_with('.'); };
  if (name.empty() || printable(name) != name || !std::ranges::all_of(split(name, '/'), is_plain)) {
    throw BadImage(ProblemKind::unsupported,
                   "its data file must be in the header's folder or below it, have a relative path, and not be hidden");
  }
  return std::string(name);
}

void with_data_file(const ImageFile& header, const std::vector<std::string>& names, PixelSink& sink,
                    const std::function<void(const ByteSource& data, std::string_view name)>& decode) {
  if (!is_header_name(header.name())) {
    throw BadImage(ProblemKind::unsupported,
                   "its samples are in another file, so its name must end in .hdr, .nhdr or .mhd; scan the folder or "
                   "the archive that holds both");
  }
  if (header.companions().empty()) {
    const std::optional<uint64_t> size = data_bytes_of(header);
    throw BadImage(ProblemKind::unreadable,
                   fmt::format("its data file {} is missing{}", names.front(),
                               size ? ", and none with another ending has its " + count_of(*size, "byte") : ""));
  }
  const Companion& companion = header.companions().front();
  const SharedBytes data = within_reach(ImageFile::open(companion), sink);
  try {
    decode(*data, companion.name);
  } catch (const BadImage& error) {
    throw BadImage(error.kind(), fmt::format("with its data file {}: {}", companion.name, error.what()));
  }
  header.depends_on(*data);
}

}  // namespace pixstat::inline formats
