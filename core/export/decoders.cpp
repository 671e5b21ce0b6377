#include "core/export/decoders.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/base/error.hpp"
#include "core/document/distribution.hpp"

namespace pixstat::inline exporting {
namespace {

bool has_names(const Normalization& dataset, std::initializer_list<std::string_view> names) {
  return std::ranges::equal(dataset.channels, names, {}, &Channel::name);
}

/// A scan with --color bands has bands, and so says that the user's own code reads the files.
Family family_of(const Normalization& dataset) {
  if (has_names(dataset, {"R", "G", "B"})) return Family::rgb;
  if (has_names(dataset, {"gray"})) return Family::gray;
  // Files may give gray and colours other names, as GeoTIFFs do.
  const size_t channels = dataset.channels.size();
  const bool may_be_renamed = (channels == 1 || channels == 3) && !has_names(dataset, {"1", "2", "3"});
  return may_be_renamed && dataset.document ? KindGroup(dataset.document()).kind().family : Family::bands;
}

}  // namespace

bool alters(Decoder decoder, const Normalization& dataset) {
  if (decoder == Decoder::any_depth || decoder == Decoder::image_files) return false;
  if (dataset.dtype == SampleType::uint8 || dataset.memory_floats != MemoryFloats::none) return false;
  if (decoder == Decoder::bytes) return true;
  if (dataset.is_physical) return false;
  const Family family = family_of(dataset);
  if (family == Family::rgb) return dataset.dtype == SampleType::uint16;
  return decoder == Decoder::pillow_converted && family == Family::gray;
}

Normalization as_images(Normalization dataset) {
  if (dataset.memory_floats != MemoryFloats::zero_to_one) return dataset;
  const double factor = 255 / std::exchange(dataset.scale, 255);
  if (auto& clip = dataset.options.clip) *clip = {clip->low * factor, clip->high * factor};
  if (auto& fill = dataset.options.preprocessing.fill) *fill = std::round(*fill * factor);
  dataset.options.scale.reset();
  dataset.dtype = SampleType::uint8;
  dataset.memory_floats = MemoryFloats::none;
  return dataset;
}

Normalization seen_through(Decoder decoder, const Normalization& dataset, std::string_view loader) {
  if (decoder == Decoder::any_depth) return dataset;
  if (dataset.memory_floats == MemoryFloats::other) {
    throw Error(Failure::data,
                fmt::format("{} takes images, and these numbers come from floats in memory that are not between 0 and "
                            "1. If they are normalized, scan them before that step. If they are 0 to 255, scan with "
                            "scale=255. If the model is given such floats as they are, scan with color=\"bands\"",
                            loader));
  }
  if (!alters(decoder, dataset)) return as_images(dataset);
  const auto unknowable = [&](std::string_view fault, std::string_view remedy) {
    return Error(
        Failure::data,
        fmt::format(
            "the dataset's values are {}, and {} {}; {}{}", name_of(dataset.dtype), loader, fault, remedy,
            decoder == Decoder::bytes
                ? ""
                : ", or with the option color set to bands if your own code reads the files at their full depth"));
  };
  constexpr std::string_view convert = "convert the images to 8 bits and scan those";
  const Family family = dataset.is_physical ? Family::bands : family_of(dataset);
  if (decoder != Decoder::bytes && family != Family::rgb) throw unknowable("clips them to 255 with Pillow", convert);
  if (dataset.dtype != SampleType::uint16 || family == Family::bands)
    throw unknowable("takes only 8-bit images", convert);

  constexpr std::string_view high_byte = "sees only the high 8 bits of each";
  if (!dataset.document || !dataset.options.counts_values())
    throw unknowable(high_byte, "scan with the option histogram, from which pixstat computes what it sees");
  const Document document = dataset.document();
  if (KindGroup(document).kind().white != 0) throw unknowable("sees them reduced to 8 bits", convert);

  Normalization seen = dataset;
  seen.dtype = SampleType::uint8;
  seen.scale = 255;
  for (size_t i = 0; i < seen.channels.size(); ++i) {
    const Moments bytes = Distribution(document, i).moments_of([&](double value) {
      return std::floor(std::round(value * dataset.scale) / 256);
    });
    Channel& channel = seen.channels[i] = {dataset.channels[i].name, bytes.count};
    if (bytes.count == 0) continue;
    channel.mean = static_cast<double>(bytes.mean()) / 255;
    channel.std = std::sqrt(static_cast<double>(bytes.variance())) / 255;
  }
  return seen;
}

std::string eight_bits_warning(std::string_view loader) {
  return fmt::format("{} sees only the high 8 bits of the dataset's 16, so the numbers are for those 8 bits", loader);
}

}  // namespace pixstat::inline exporting
