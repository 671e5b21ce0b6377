#include "core/conventions/companions.hpp"
#include "core/formats/format.hpp"
#include "core/formats/images/gdal_validity.hpp"
#include "core/formats/images/orientation.hpp"
#include "core/formats/images/tiff_page.hpp"
#include "core/formats/images/tiff_stack.hpp"

namespace pixstat::inline formats {
namespace {

/// In such files, GDAL and tifffile mark a fourth band as alpha unless they are told otherwise.
bool may_mistake_alpha(const TiffReader& tiff, const TiffLayout& layout) {
  const ImageInfo& info = layout.info;
  return info.alpha && (info.model == ColorModel::rgb || info.model == ColorModel::bands) && info.levels == nullptr &&
         (layout.bits > 8 || is_geotiff(tiff) || text_field(tiff, gdal_metadata_tag));
}

/// No writer marks a second band by default, but someone who expects two should learn why there is one.
bool drops_second_band(const TiffReader& tiff, const ImageInfo& info) {
  using enum SampleType;
  return info.alpha && info.model == ColorModel::gray &&
         (is_geotiff(tiff) || info.type == float16 || info.type == float32 || info.type == float64 ||
          (info.type != uint8 && info.nodata));
}

void decode_tiff(const ImageFile& file, PixelSink& sink) {
  TiffReader tiff(file);
  TiffLayout layout(tiff);
  check_limits(layout.info);
  layout.info.alpha_is_doubtful = may_mistake_alpha(tiff, layout);
  const GdalMetadata metadata(tiff);
  const TiffPages pages(tiff, sink);
  TiffStack stack = find_stack(file, tiff, layout, pages);
  if (stack.channel_names.empty() && stack.is_one_page()) stack.channel_names = metadata.band_names;
  const GdalValidity validity = read_gdal_validity(file, tiff, layout, pages, metadata, stack.is_one_page(), sink);
  layout.info.nodata = validity.nodata;
  if (validity.shown) layout.info.shown = &*validity.shown;

  const ImageInfo whole = info_of_stack(layout, stack);
  if (drops_second_band(tiff, whole)) stack.notes.push_back(Note::alpha_dropped);
  sink.begin(whole);
  if (stack.is_one_page()) {
    decode_page(file, layout, tiff, sink, true);
  } else {
    decode_stack(file, tiff, layout, stack, whole, sink);
  }
  for (const Note note : stack.notes) sink.note(note);
}

}  // namespace

using namespace std::string_view_literals;

extern const Format tiff_format{.name = "TIFF",
                                .extensions = tiff_extensions,
                                .matches =
                                    [](Bytes head, std::string_view) {
                                      return has_signature(head, {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv});
                                    },
                                .decode = decode_tiff,
                                .orientation = tiff_orientation,
                                .always_turns = true,
                                .seeks = true};

}  // namespace pixstat::inline formats
