// ImageJ describes a stack in lines such as "channels=2".
#include <algorithm>
#include <set>

#include "core/base/text.hpp"
#include "core/formats/images/tiff_stack.hpp"

namespace pixstat::inline formats {
namespace {

constexpr uint32_t imagej_sizes_tag = 50838;
constexpr uint32_t imagej_entries_tag = 50839;

uint64_t imagej_count(std::string_view description, std::string_view key, uint64_t fallback) {
  for (const std::string_view line : split(description, '\n')) {
    if (!line.starts_with(key)) continue;
    const auto count = parse_number<uint32_t>(trimmed(line.substr(key.size())));
    if (count.value_or(0) > 0) return *count;
  }
  return fallback;
}

/// The order's letters, the axis that varies fastest first.
std::string imagej_order(std::string_view description) {
  for (const std::string_view line : split(description, '\n')) {
    if (!line.starts_with("order=")) continue;
    std::string order = upper_case(trimmed(line.substr(6)));
    if (order.starts_with("XY")) order.erase(0, 2);
    if (std::ranges::is_permutation(order, std::string_view("CZT"))) return order;
  }
  return "CZT";
}

/// The values of a tag that libtiff does not know.
template <class T>
std::span<const T> private_field(const TiffReader& tiff, uint32_t tag, TIFFDataType type) {
  const TIFFField* const field = TIFFFindField(tiff.get(), tag, type);
  uint32_t count = 0;
  const T* values = nullptr;
  if (field == nullptr || TIFFFieldSetGetCountSize(field) != sizeof(count) ||
      TIFFGetField(tiff.get(), tag, &count, &values) == 0)
    return {};
  return {values, count};
}

/// A label's first line, from UTF-16. Empty if it has a character beyond 16 bits.
std::string label_text(Bytes units, bool is_big_endian) {
  std::string text;
  for (size_t at = 0; at + 2 <= units.size(); at += 2) {
    const unsigned unit =
        is_big_endian ? load_big_endian<uint16_t>(&units[at]) : load_little_endian<uint16_t>(&units[at]);
    if (unit == '\n') break;
    if (unit >= 0xD800 && unit < 0xE000) return "";
    if (unit >= 0x800) text += static_cast<char>(0xE0 | unit >> 12);
    if (unit >= 0x80) text += static_cast<char>((unit >= 0x800 ? 0x80 : 0xC0) | (unit >> 6 & 0x3F));
    text += static_cast<char>(unit >= 0x80 ? 0x80 | (unit & 0x3F) : unit);
  }
  return text;
}

/// One for each page. The entries follow a header of "IJIJ" and pairs of a type and a count.
std::vector<std::string> page_labels(const TiffReader& tiff) {
  const auto sizes = private_field<uint32_t>(tiff, imagej_sizes_tag, TIFF_LONG);
  const Bytes bytes = private_field<uint8_t>(tiff, imagej_entries_tag, TIFF_BYTE);
  const bool is_big_endian = has_at(bytes, 0, "IJIJ");
  if (sizes.empty() || sizes[0] > bytes.size() || (!is_big_endian && !has_at(bytes, 0, "JIJI"))) return {};
  std::vector<std::string> labels;
  size_t entry = 1;
  size_t start = sizes[0];
  for (size_t at = 4; at + 8 <= sizes[0]; at += 8) {
    auto count =
        is_big_endian ? load_big_endian<uint32_t>(&bytes[at + 4]) : load_little_endian<uint32_t>(&bytes[at + 4]);
    for (; count > 0; --count, start += sizes[entry++]) {
      if (entry == sizes.size() || sizes[entry] > bytes.size() - start) return {};
      if (has_at(bytes, at, is_big_endian ? "labl" : "lbal"))
        labels.push_back(label_text(bytes.subspan(start, sizes[entry]), is_big_endian));
    }
  }
  return labels;
}

/// Labels name channels if they differ between channels, and not between slices. Every `stride` pages, the channel
/// changes.
std::vector<std::string> names_from_labels(const std::vector<std::string>& labels, size_t channels, size_t stride) {
  if (channels < 2 || labels.empty() || (labels.size() - 1) / stride < channels - 1) return {};
  std::vector<std::string> names;
  for (size_t channel = 0; channel < channels; ++channel) names.push_back(labels[channel * stride]);
  for (size_t i = 0; i < labels.size(); ++i) {
    // Bio-Formats labels a page with its position and its file's name: "c:1/3 - a.czi".
    if (labels[i].empty() || labels[i].starts_with("c:") || labels[i] != names[i / stride % channels]) return {};
  }
  return std::set(names.begin(), names.end()).size() == channels ? names : std::vector<std::string>();
}

}  // namespace

std::optional<DescribedPages> describe_imagej(std::string_view description, const TiffReader& tiff) {
  if (!description.starts_with("ImageJ=") && !description.starts_with("SCIFIO=")) return std::nullopt;
  const uint64_t channels = imagej_count(description, "channels=", 1);
  const uint64_t slices = imagej_count(description, "slices=", 1);
  const uint64_t frames = imagej_count(description, "frames=", 1);
  const uint64_t images = imagej_count(description, "images=", 0);
  DescribedPages described;
  uint64_t channel_stride = 1;
  const std::string order = imagej_order(description);
  for (size_t i = 0; i < order.size(); ++i) {
    const uint64_t size = order[i] == 'C' ? channels : order[i] == 'Z' ? slices : frames;
    described.axes.insert(described.axes.begin(), {order[i], size});
    if (i < order.find('C')) channel_stride *= size;
  }
  // ImageJ too opens it as plain slices if the counts disagree.
  if (images != 0 && Uint128{channels} * slices * frames != images) described.axes = {{'Z', images}};
  described.stack.is_microscopy = true;
  if (described.axes.size() > 1)
    described.stack.channel_names = names_from_labels(page_labels(tiff), channels, channel_stride);
  return described;
}

}  // namespace pixstat::inline formats
