// The helper program pixstat-heic. Debian's libheif links x265, which is under the GPL, so nothing else is in here.
#include <libheif/heif.h>

#include <algorithm>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/handle.hpp"
#include "core/base/text.hpp"
#include "core/formats/images/iso_boxes.hpp"
#include "helpers/serve/serve.hpp"

namespace pixstat {
namespace {

using HeifImage = Handle<heif_image, heif_image_release>;

void check(const heif_error& error, Bytes file) {
  if (error.code == heif_error_Ok) return;
  bool is_cut = false;
  bool has_data = false;
  bool has_track = false;
  bool lacks_items = true;
  while (const auto box = next_iso_box(file)) {
    is_cut = box->is_cut;
    has_data = has_data || box->type == "mdat";
    lacks_items = lacks_items && box->type != "meta";
    has_track = has_track || box->type == "moov";
  }
  const std::string detail(trimmed(error.message));
  if (is_cut || (!has_data && (lacks_items || error.subcode == heif_suberror_End_of_data)))
    throw BadImage(ProblemKind::truncated, "the file is shorter than its header says");
  if (has_track && (lacks_items || error.code == heif_error_Unsupported_filetype))
    throw BadImage(ProblemKind::unsupported, "a HEIF sequence without a still image is not supported");
  if (error.code == heif_error_Memory_allocation_error) throw BadImage(ProblemKind::too_large, detail);
  const bool unsupported =
      error.code == heif_error_Unsupported_feature || error.code == heif_error_Unsupported_filetype;
  throw BadImage(unsupported ? ProblemKind::unsupported : ProblemKind::corrupt, detail);
}

Bytes content_of(std::string_view type, Bytes boxes) {
  while (const auto box = next_iso_box(boxes)) {
    if (box->type == type) return box->content;
  }
  return {};
}

/// libheif 1.15 makes RGB of a grid of gray tiles, and has no call that tells.
bool has_only_gray_streams(Bytes file) {
  constexpr size_t version_bytes = 4;
  constexpr size_t chroma_format_at = 16;
  const Bytes meta = content_of("meta", file);
  Bytes properties = content_of("ipco", content_of("iprp", meta.subspan(std::min(meta.size(), version_bytes))));
  bool has_gray = false;
  while (const auto box = next_iso_box(properties)) {
    if (box->type != "hvcC" || box->content.size() <= chroma_format_at) continue;
    if ((box->content[chroma_format_at] & 3) != 0) return false;
    has_gray = true;
  }
  return has_gray;
}

/// Some writers name a thumbnail as the primary image. pillow-heif then takes the first full image.
heif_item_id main_image_of(heif_context& context, Bytes file) {
  heif_item_id id = 0;
  check(heif_context_get_primary_image_ID(&context, &id), file);
  if (heif_context_is_top_level_image_ID(&context, id) == 0)
    heif_context_get_list_of_top_level_image_IDs(&context, &id, 1);
  return id;
}

/// In planes of gray or RGB, after the file's cropping, rotation and mirroring.
HeifImage decode_planes(const heif_image_handle& handle, Bytes file) {
  const auto decode = [&](heif_colorspace colors, heif_chroma chroma) {
    heif_image* image = nullptr;
    check(heif_decode_image(&handle, &image, colors, chroma, nullptr), file);
    return HeifImage(image);
  };
  // Only the result tells gray from colour. libheif 1.15 gives colour as RGB unasked, and later versions as YCbCr.
  HeifImage image = decode(heif_colorspace_undefined, heif_chroma_undefined);
  if (heif_image_get_colorspace(image.get()) != heif_colorspace_YCbCr) return image;
  image.reset();
  return decode(heif_colorspace_RGB, heif_chroma_444);
}

/// The plane for each sample of a pixel. Gray with alpha becomes RGBA, as in pillow-heif.
std::vector<heif_channel> channels_of(const heif_image& image, Bytes file) {
  const bool has_luma = heif_image_get_colorspace(&image) == heif_colorspace_monochrome;
  const heif_channel first = has_luma ? heif_channel_Y : heif_channel_R;
  const auto form = [&](heif_channel channel) {
    return std::array{heif_image_get_width(&image, channel), heif_image_get_height(&image, channel),
                      heif_image_get_bits_per_pixel_range(&image, channel)};
  };
  const bool has_alpha = form(heif_channel_Alpha) == form(first);
  std::vector channels{heif_channel_R, heif_channel_G, heif_channel_B};
  if (has_luma || has_only_gray_streams(file)) channels.assign(has_alpha ? 3 : 1, first);
  if (std::ranges::any_of(channels, [&](heif_channel channel) { return form(channel) != form(first); }))
    throw BadImage(ProblemKind::unsupported, "its colour planes differ in size or depth");
  if (has_alpha) channels.push_back(heif_channel_Alpha);
  return channels;
}

/// As Pillow does it.
template <class Value>
void divide_by_alpha(std::span<Value> rgba, unsigned white) {
  for (size_t at = 0; at < rgba.size(); at += 4) {
    const unsigned alpha = rgba[at + 3];
    if (alpha == 0) continue;
    for (Value& color : rgba.subspan(at, 3)) color = static_cast<Value>(std::min(color * white / alpha, white));
  }
}

template <class Value>
void emit(const heif_image& image, const std::vector<heif_channel>& channels, bool is_premultiplied, PixelSink& sink) {
  ImageInfo info{.width = static_cast<uint64_t>(heif_image_get_width(&image, channels[0])),
                 .height = static_cast<uint64_t>(heif_image_get_height(&image, channels[0])),
                 .model = channels.size() == 1 ? ColorModel::gray : ColorModel::rgb,
                 .type = sizeof(Value) == 1 ? SampleType::uint8 : SampleType::uint16,
                 .samples = channels.size(),
                 .alpha = channels.size() == 4};
  if (is_premultiplied && !info.alpha)
    throw BadImage(ProblemKind::unsupported, "its colours are premultiplied by an alpha of another size or depth");
  const auto bits = static_cast<unsigned>(heif_image_get_bits_per_pixel_range(&image, channels[0]));
  info.white = white_of(info.type, bits);
  sink.begin(info);

  Buffer pixels(info.width * info.height * info.pixel_bytes());
  const std::span samples(reinterpret_cast<Value*>(pixels.data()), pixels.size() / sizeof(Value));
  for (size_t channel = 0; channel < info.samples; ++channel) {
    int stride = 0;
    const uint8_t* row = heif_image_get_plane_readonly(&image, channels[channel], &stride);
    for (size_t y = 0, at = channel; y < info.height; ++y, row += stride) {
      for (const Value sample : as_samples<Value>({row, info.width * sizeof(Value)}))
        samples[std::exchange(at, at + info.samples)] = sample;
    }
  }
  if (is_premultiplied) divide_by_alpha(samples, (1U << bits) - 1);
  consume_whole(sink, info, pixels.data());
}

void decode(const std::string& /*request*/, const ByteSource& source, PixelSink& sink) {
  const Bytes file = source.bytes();
  const Handle<heif_context, heif_context_free> context(allocated(heif_context_alloc()));
  check(heif_context_read_from_memory_without_copy(context.get(), file.data(), file.size(), nullptr), file);
  heif_context_set_max_decoding_threads(context.get(), 0);  // Each core has a helper of its own.
  heif_image_handle* primary = nullptr;
  check(heif_context_get_image_handle(context.get(), main_image_of(*context, file), &primary), file);
  const Handle<heif_image_handle, heif_image_handle_release> owner(primary);

  const ImageInfo stored{.width = static_cast<uint64_t>(heif_image_handle_get_ispe_width(primary)),
                         .height = static_cast<uint64_t>(heif_image_handle_get_ispe_height(primary))};
  check_limits(stored);
  // The planes, and their copy when they are turned or interleaved.
  sink.reserve(stored.width * stored.height * (heif_image_handle_get_luma_bits_per_pixel(primary) > 8 ? 16 : 8));

  const HeifImage image = decode_planes(*primary, file);
  const std::vector channels = channels_of(*image, file);
  const bool is_deep = heif_image_get_bits_per_pixel_range(image.get(), channels[0]) > 8;
  const bool is_premultiplied = heif_image_handle_is_premultiplied_alpha(primary) != 0 &&
                                heif_image_has_channel(image.get(), heif_channel_Alpha) != 0;
  (is_deep ? emit<uint16_t> : emit<uint8_t>)(*image, channels, is_premultiplied, sink);
}

}  // namespace
}  // namespace pixstat

int main() {
  heif_init(nullptr);
  pixstat::serve(pixstat::decode);
}
