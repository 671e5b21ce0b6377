#include "core/formats/volumes/detached.hpp"

#include <fmt/format.h>

#include <array>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/formats/registry.hpp"
#include "core/fs/stored_file.hpp"

namespace pixstat::inline formats {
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

const Format* format_of_header(const ByteSource& header) {
  std::array<uint8_t, sniff_bytes> head{};
  return sniff(Bytes(head).first(header.read_at(0, head)));
}

bool has_size(StoredFile& file, uint64_t size) try {
  const SharedBytes bytes = file.open([](uint64_t /*bytes*/) {});
  return bytes && bytes->size() == size;
} catch (const std::system_error& error) {
  if (!is_about_the_file(error.code())) throw;
  return false;
}

std::optional<std::string> fitting_namesake(const StoredFile& header, std::string_view header_name, uint64_t size) {
  for (std::string& name : header.namesakes()) {
    const auto file = may_be_data_of(header_name, name) ? header.sibling(name) : nullptr;
    if (file && has_size(*file, size)) return std::move(name);
  }
  return std::nullopt;
}

}  // namespace

bool is_header_name(std::string_view path) {
  return has_extension(path, ".hdr .nhdr .mhd") ||
         (has_extension(path, ".gz") && has_extension(without_extension(path), ".hdr"));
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
  if (has_extension(without_compression(path), ".img"))
    headers.push_back(std::string(without_extension(without_compression(path))) + in_case_of(path, ".hdr.gz"));
  return headers;
}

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

std::vector<std::string> data_names_of(std::string_view path, StoredFile& header) {
  const SharedBytes bytes = is_header_name(path) ? header.open([](uint64_t /*bytes*/) {}) : nullptr;
  if (!bytes) return {};
  std::vector<std::string> names = data_names_of(path, *bytes);
  const std::optional<uint64_t> size = data_bytes_of(*bytes);
  if (!size || std::ranges::any_of(names, [&](const std::string& name) { return header.sibling(name) != nullptr; }))
    return names;
  if (auto name = fitting_namesake(header, name_in(path), *size)) names.push_back(std::move(*name));
  return names;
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
  const auto decode_if_there = [&](const std::string& name) {
    SharedBytes data = header.sibling(name);
    if (!data) return false;
    data = within_reach(std::move(data), sink);
    try {
      decode(*data, name);
    } catch (const BadImage& error) {
      throw BadImage(error.kind(), fmt::format("with its data file {}: {}", name, error.what()));
    }
    header.depends_on(*data);
    return true;
  };
  if (std::ranges::any_of(names, decode_if_there)) return;
  std::string missing = fmt::format("its data file {} is missing", names.front());
  if (const auto size = header.stored() != nullptr ? data_bytes_of(header) : std::nullopt) {
    const std::optional<std::string> name = fitting_namesake(*header.stored(), header.name(), *size);
    if (name && decode_if_there(*name)) return;
    missing += fmt::format(", and none with another ending has its {}", count_of(*size, "byte"));
  }
  throw BadImage(ProblemKind::unreadable, missing);
}

}  // namespace pixstat::inline formats
