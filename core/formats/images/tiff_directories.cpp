#include "core/formats/images/tiff_directories.hpp"

namespace pixstat::inline formats {
namespace {

struct PageForm {
  explicit PageForm(const TiffReader& tiff)
      : width(tiff.field<uint32_t>(TIFFTAG_IMAGEWIDTH)),
        height(tiff.field<uint32_t>(TIFFTAG_IMAGELENGTH)),
        samples(tiff.field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
        bits(tiff.field<uint16_t>(TIFFTAG_BITSPERSAMPLE)),
        format(tiff.field<uint16_t>(TIFFTAG_SAMPLEFORMAT)),
        photometric(tiff.field<uint16_t>(TIFFTAG_PHOTOMETRIC)) {}
  bool operator==(const PageForm&) const = default;

  uint32_t width;
  uint32_t height;
  uint16_t samples;
  uint16_t bits;
  uint16_t format;
  uint16_t photometric;
};

}  // namespace

TiffPages::TiffPages(TiffReader& tiff, PixelSink& sink)
    : all{TIFFCurrentDirOffset(tiff.get())}, like_first{true}, full(all) {
  if (TIFFLastDirectory(tiff.get()) != 0) return;
  const PageForm first(tiff);
  const bool is_slide =
      TIFFIsTiled(tiff.get()) != 0 && text_field(tiff, TIFFTAG_IMAGEDESCRIPTION).value_or("").starts_with("Aperio");
  while (TIFFLastDirectory(tiff.get()) == 0) {
    sink.poll();
    is_cut_short = TIFFReadDirectory(tiff.get()) == 0;
    if (is_cut_short) break;
    const PageForm form(tiff);
    auto role = tiff.field<uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK);
    // Aperio's thumbnail, label and macro image are in strips, and may be larger than a small scan.
    if (is_slide && (TIFFIsTiled(tiff.get()) == 0 || form.width < first.width)) role = FILETYPE_REDUCEDIMAGE;
    all.push_back(TIFFCurrentDirOffset(tiff.get()));
    like_first.push_back(role == 0 && form == first);
    if (like_first.back()) {
      full.push_back(all.back());
    } else if (role == 0) {
      // Slide scanners do not mark their overviews.
      has_unlike_pages = has_unlike_pages || form.width > (first.width + 1) / 2;
    } else if (role == FILETYPE_MASK && full.size() == 1 && !mask && form.width == first.width &&
               form.height == first.height) {
      mask = all.back();
    }
  }
  tiff.go_to(all.front());
}

}  // namespace pixstat::inline formats
