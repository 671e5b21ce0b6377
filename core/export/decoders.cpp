#include "core/export/decoders.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/base/error.hpp"
#include "core/document/distribution.hpp"

namespace pixstat {
namespace {

/// A scan with --color bands has other names, and so says that the user's own code reads the files.
bool has_names(const Normalization& dataset, std::initializer_list<std::string_view> names) {
  return std::ranges::equal(dataset.channels, names, {}, &Channel::name);
}

}  // namespace

bool alters(Decoder decoder, const Normalization& dataset) {
  if (decoder == Decoder::any_depth || dataset.dtype == SampleType::uint8) return false;
  if (decoder == Decoder::bytes) return true;
  if (dataset.is_physical) return false;
  if (has_names(dataset, {"R", "G", "B"})) return dataset.dtype == SampleType::uint16;
  return decoder == Decoder::pillow_converted && has_names(dataset, {"gray"});
}

Normalization seen_through(Decoder decoder, const Normalization& dataset, std::string_view loader) {
  if (!alters(decoder, dataset)) return dataset;
  const auto unknowable = [&](std::string_view fault, std::string_view remedy) {
    return Error(
        Failure::data,
        fmt::format("the dataset's values are {}, and {} {}; {}{}", name_of(dataset.dtype), loader, fault, remedy,
                    decoder == Decoder::bytes
                        ? ""
                        : ", or with --color bands if your own code reads the files at their full depth"));
  };
  constexpr std::string_view convert = "convert the images to 8 bits and scan those";
  const bool is_color = has_names(dataset, {"R", "G", "B"});
  if (decoder != Decoder::bytes && !is_color) throw unknowable("clips them to 255 with Pillow", convert);
  if (dataset.dtype != SampleType::uint16 || dataset.is_physical || !(is_color || has_names(dataset, {"gray"})))
    throw unknowable("takes only 8-bit images", convert);

  constexpr std::string_view high_byte = "sees only the high 8 bits of each";
  if (!dataset.document || !dataset.options.counts_values())
    throw unknowable(high_byte, "scan with --histogram, from which pixstat computes what it sees");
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
  return fmt::format("{} sees only the high 8 bits of the dataset's 16, so the numbers are of those", loader);
}

}  // namespace pixstat
