#include "core/formats/format.hpp"
#include "core/formats/images/gdal_validity.hpp"
#include "core/formats/images/orientation.hpp"
#include "core/formats/images/tiff_page.hpp"
#include "core/formats/images/tiff_stack.hpp"

namespace pixstat {
namespace {

/// In such files, GDAL and tifffile mark a fourth band as alpha unless they are told otherwise.
bool holds_measurements(const TiffReader& tiff, const ImageInfo& info) {
  using enum SampleType;
  return is_geotiff(tiff) || info.type == float16 || info.type == float32 || info.type == float64 ||
         (info.type != uint8 && info.nodata);
}

void decode_tiff(const ImageFile& file, PixelSink& sink) {
  TiffReader tiff(file);
  TiffLayout layout(tiff);
  check_limits(layout.info);
  const bool drops_a_band = layout.info.alpha && holds_measurements(tiff, layout.info);
  const TiffPages pages(tiff, sink);
  const TiffStack stack = find_stack(file, tiff, layout, pages);
  const GdalValidity validity = read_gdal_validity(file, tiff, layout, pages, stack.is_one_page(), sink);
  layout.info.nodata = validity.nodata;
  if (validity.shown) layout.info.shown = &*validity.shown;

  if (stack.is_one_page()) {
    if (!stack.channel_names.empty()) layout.info.channel_names = &stack.channel_names;
    sink.begin(layout.info);
    decode_page(file, layout, tiff, sink, true);
  } else {
    decode_stack(file, tiff, layout, stack, sink);
  }
  if (drops_a_band && stack.channels == 1) sink.note(Note::alpha_dropped);
  for (const Note note : stack.notes) sink.note(note);
}

}  // namespace

using namespace std::string_view_literals;

extern const Format tiff_format{.name = "TIFF",
                                .extensions = ".tif .tiff .btf .tf8 .svs",
                                .matches =
                                    [](Bytes head, std::string_view) {
                                      return has_signature(head, {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv});
                                    },
                                .decode = decode_tiff,
                                .orientation = tiff_orientation,
                                .always_turns = true,
                                .seeks = true};

}  // namespace pixstat
