#include "helpers/dicom/layout.hpp"

#include <cmath>

namespace pixstat::dicom {
namespace {

Color color_of(std::string_view name, size_t samples) {
  if (samples == 1) {
    if (name == "MONOCHROME1") return Color::monochrome1;
    if (name == "MONOCHROME2" || name.empty()) return Color::monochrome2;
    if (name == "PALETTE COLOR") return Color::palette;
  } else if (samples == 3) {
    // A JPEG 2000 decoder undoes the last two.
    if (name == "RGB" || name == "YBR_RCT" || name == "YBR_ICT") return Color::rgb;
    if (name == "YBR_FULL") return Color::ybr;
    if (name == "YBR_FULL_422") return Color::ybr_422;
  }
  throw not_supported("colours other than MONOCHROME1, MONOCHROME2, PALETTE COLOR, RGB and full-range YBR");
}

SampleType type_of(unsigned bits, bool is_signed, bool is_float) {
  using enum SampleType;
  if (is_float && bits != 32 && bits != 64) throw damaged("its floats have neither 32 nor 64 bits");
  if (is_float) return bits == 32 ? float32 : float64;
  if (bits == 1 || bits == 8) return is_signed ? int8 : uint8;
  if (bits == 16) return is_signed ? int16 : uint16;
  if (bits == 32) return is_signed ? int32 : uint32;
  throw not_supported("a BitsAllocated other than 1, 8, 16 and 32");
}

}  // namespace

FrameLayout layout_of(const DicomFile& file) {
  const Tags& tags = file.tags;
  FrameLayout layout{.width = tags.word(0x0028'0011).value_or(0),
                     .height = tags.word(0x0028'0010).value_or(0),
                     .samples = tags.word(0x0028'0002).value_or(1)};
  check_limits({.width = layout.width, .height = layout.height, .samples = layout.samples});
  const double frames = tags.number(0x0028'0008, "NumberOfFrames").value_or(1);
  if (frames < 0 || frames > INT32_MAX || frames != std::floor(frames)) throw damaged("its NumberOfFrames is invalid");
  layout.frames = std::max<size_t>(static_cast<size_t>(frames), 1);
  layout.color = color_of(tags.text(0x0028'0004), layout.samples);
  layout.is_planar = layout.samples > 1 && tags.word(0x0028'0006) == 1;

  layout.bits_allocated = tags.word(0x0028'0100).value_or(0);
  // Older files state the precision of a 12-bit JPEG here.
  if (layout.bits_allocated == 12 && file.encoding == Encoding::jpeg) layout.bits_allocated = 16;
  layout.is_signed = layout.bits_allocated > 1 && tags.word(0x0028'0103) == 1;
  layout.type = type_of(layout.bits_allocated, layout.is_signed, file.is_float);
  layout.bits_stored = layout.bits_allocated;
  if (file.is_float) return layout;

  layout.bits_stored = tags.word(0x0028'0101).value_or(layout.bits_allocated);
  if (layout.bits_stored == 0 || layout.bits_stored > layout.bits_allocated) throw damaged("its BitsStored is invalid");
  const unsigned top = tags.word(0x0028'0102).value_or(0) + 1U;
  if (top > layout.bits_stored && top <= layout.bits_allocated) layout.low_bits = top - layout.bits_stored;
  return layout;
}

}  // namespace pixstat::dicom
