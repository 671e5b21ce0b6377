#include "core/formats/volumes/detached.hpp"

#include <fmt/format.h>

#include <array>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/formats/registry.hpp"
#include "core/storage/stored_file.hpp"

namespace pixstat {
namespace {

/// From a server, a data file up to this size is fetched at once, and a larger one range by range.
constexpr uint64_t max_fetched_data_bytes = uint64_t{1} << 30;

/// `ending` in the case of the path's own.
std::string in_case_of(std::string_view path, std::string_view ending) {
  const std::string_view own = extension_of(without_compression(path));
  return own != lower_case(own) ? upper_case(ending) : std::string(ending);
}

SharedBytes within_reach(SharedBytes data, PixelSink& sink) {
  if (data->seeks_quickly() || data->size() > max_fetched_data_bytes) return data;
  sink.reserve(data->size());
  Buffer all(data->size());
  all.resize(data->read_at(0, all.writable()));
  return std::make_shared<MemorySource>(std::move(all));
}

}  // namespace

bool is_header_name(std::string_view path) {
  return has_extension(path, ".hdr .nhdr .mhd");
}

bool has_data_ending(std::string_view path) {
  return has_extension(without_compression(path), ".img .raw .zraw .dat .bsq .bil .bip .bin");
}

std::vector<std::string> usual_headers_of(std::string_view path) {
  if (extension_of(path).empty()) return {std::string(path) + ".hdr"};
  if (!has_data_ending(path)) return {};
  std::vector<std::string> headers{std::string(path) + ".hdr"};
  for (const std::string_view ending : {".hdr", ".nhdr", ".mhd"})
    headers.push_back(std::string(without_extension(without_compression(path))) + in_case_of(path, ending));
  return headers;
}

std::vector<std::string> usual_data_names(std::string_view header_name, std::string_view endings) {
  const std::string stem(without_extension(header_name));
  std::vector<std::string> names;
  if (has_data_ending(stem)) names.push_back(stem);
  for (const std::string_view ending : split(endings, ' ')) names.push_back(stem + in_case_of(header_name, ending));
  if (!has_data_ending(stem) && !stem.empty() && !is_image_name(stem)) names.push_back(stem);
  return names;
}

std::vector<std::string> data_names_of(std::string_view path, const ByteSource& header) try {
  if (!is_header_name(path)) return {};
  std::array<uint8_t, sniff_bytes> head{};
  const Format* const format = sniff(Bytes(head).first(header.read_at(0, head)));
  if (format == nullptr || format->data_names == nullptr) return {};
  return format->data_names(header, name_in(path));
} catch (const BadImage&) {
  return {};  // The decoder will say what is wrong.
}

std::vector<std::string> data_names_of(std::string_view path, StoredFile& header) {
  const SharedBytes bytes = is_header_name(path) ? header.open([](uint64_t /*bytes*/) {}) : nullptr;
  return bytes ? data_names_of(path, *bytes) : std::vector<std::string>();
}

Skipped skipped_data_file() {
  return {"data file of a header"};
}

std::string checked_data_name(std::string_view name) {
  while (name.starts_with("./")) name.remove_prefix(2);
  const auto is_plain = [](std::string_view part) { return !part.empty() && !part.starts_with('.'); };
  if (name.empty() || printable(name) != name || !std::ranges::all_of(split(name, '/'), is_plain)) {
    throw BadImage(
        ProblemKind::unsupported,
        "its data file must lie in the header's folder or below it, have a relative path, and not be hidden");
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
  for (const std::string& name : names) {
    SharedBytes data = header.sibling(name);
    if (!data) continue;
    data = within_reach(std::move(data), sink);
    try {
      decode(*data, name);
    } catch (const BadImage& error) {
      throw BadImage(error.kind(), fmt::format("with its data file {}: {}", name, error.what()));
    }
    return header.depends_on(*data);
  }
  throw BadImage(ProblemKind::unreadable, fmt::format("its data file {} is missing", names.front()));
}

}  // namespace pixstat
