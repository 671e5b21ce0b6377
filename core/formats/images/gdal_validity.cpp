#include "core/formats/images/gdal_validity.hpp"

#include <fmt/format.h>
#include <pugixml.hpp>

#include <cmath>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/formats/images/tiff_page.hpp"
#include "core/formats/sidecars.hpp"

namespace pixstat::inline formats {
namespace {

/// For each band, the value that hides a sample.
using HidingValues = std::vector<std::optional<double>>;

enum class Hiding : uint8_t { by_band, by_color };

/// With one channel in `shown`, a pixel is hidden only if all its samples are.
class ShownSink final : public PageSink {
 public:
  ShownSink(const ImageInfo& info, const HidingValues& values, Raster& shown, PixelSink& sink)
      : PageSink(sink), info_(info), shown_(shown) {
    for (const auto value : values) is_hidden_.emplace_back(value ? as_stored(*value, info.type) : std::nullopt);
  }

  void consume(const PixelBlock& block) override {
    poll();
    with_sample_type(info_.type, [&]<class T>(T) {
      for (size_t y = 0; y < block.height; ++y) {
        const auto* samples = reinterpret_cast<const T*>(block.data + y * block.stride_bytes);
        uint8_t* marks = shown_.at(block.x, block.y + y);
        for (size_t x = 0; x < block.width; ++x) {
          std::fill_n(marks, shown_.channels, 0);
          for (size_t band = 0; band < is_hidden_.size(); ++band) {
            if (!is_hidden_[band](static_cast<double>(*samples++))) marks[shown_.channels > 1 ? band : 0] = 1;
          }
          marks += shown_.channels;
        }
      }
    });
  }

 private:
  const ImageInfo& info_;
  std::vector<NodataTest> is_hidden_;
  Raster& shown_;
};

/// Leaves one channel if all are the same.
void join_equal_channels(Raster& shown) {
  const size_t channels = shown.channels;
  const size_t pixels = shown.size_bytes() / channels;
  uint8_t* const marks = shown.buffer.data();
  for (size_t i = 0; i < pixels; ++i) {
    if (!std::equal(marks + i * channels + 1, marks + (i + 1) * channels, marks + i * channels)) return;
  }
  for (size_t i = 0; i < pixels; ++i) marks[i] = marks[i * channels];
  shown.channels = 1;
}

Raster shown_in_page(const ByteSource& file, const TiffReader& tiff, const TiffLayout& layout,
                     const HidingValues& values, Hiding hiding, PixelSink& sink) {
  const ImageInfo& info = layout.info;
  const size_t channels = hiding == Hiding::by_band ? info.samples : 1;
  sink.reserve(info.width * info.height * channels);
  Raster shown({0, info.width}, {0, info.height}, channels, SampleType::uint8);
  ShownSink marker(info, values, shown, sink);
  decode_page(file, layout, tiff, marker);
  if (shown.channels > 1) join_equal_channels(shown);
  return shown;
}

/// The reader is on the mask's page.
Raster read_gdal_mask(const ByteSource& file, const TiffReader& tiff, const ImageInfo& image, PixelSink& sink) {
  const TiffLayout layout(tiff);
  const ImageInfo& mask = layout.info;
  if (mask.width != image.width || mask.height != image.height ||
      (mask.samples != 1 && mask.samples != image.samples)) {
    throw BadImage(ProblemKind::mismatch,
                   fmt::format("a mask of {} x {} x {} samples does not fit an image of {} x {} x {}", mask.width,
                               mask.height, mask.samples, image.width, image.height, image.samples));
  }
  return shown_in_page(file, tiff, layout, HidingValues(mask.samples, 0.0), Hiding::by_band, sink);
}

/// Empty unless it has a value for each band, since GDAL ignores it then.
HidingValues parse_hidden_color(std::string_view text, size_t bands) {
  std::vector<std::string_view> words = split(trimmed(text), ' ');
  std::erase(words, "");
  HidingValues values;
  for (size_t band = 0; words.size() == bands && band < bands; ++band) values.push_back(parse_nodata(words[band]));
  return values;
}

/// Changes the values of the bands for which the .aux.xml has one, and the colour if it has that.
void read_aux_nodata(const ByteSource& aux, HidingValues& values, std::string& hidden_color) {
  if (aux.size() > limits::description_bytes) throw BadImage(ProblemKind::too_large, "it is larger than 16 MiB");
  Buffer text(aux.size());
  pugi::xml_document tree;
  const pugi::xml_parse_result result = tree.load_buffer(text.data(), aux.read_at(0, text.writable()));
  if (result.status == pugi::status_out_of_memory) throw std::bad_alloc();
  if (!result) throw BadImage(ProblemKind::corrupt, "it is not valid XML");
  for (const pugi::xml_node items : tree.child("PAMDataset").children("Metadata")) {
    const pugi::xml_node color = items.find_child_by_attribute("MDI", "key", "NODATA_VALUES");
    if (!color.empty() && *items.attribute("domain").value() == '\0') hidden_color = color.child_value();
  }
  for (const pugi::xml_node band : tree.child("PAMDataset").children("PAMRasterBand")) {
    const size_t number = band.attribute("band").as_uint();
    const pugi::xml_node value = band.child("NoDataValue");
    if (value.empty() || number < 1 || number > values.size()) continue;
    values[number - 1] = parse_nodata(value.child_value());
    if (!std::isfinite(values[number - 1].value_or(0))) values[number - 1].reset();  // These are never counted.
  }
}

/// Runs `read` on the .aux.xml or else the .msk, and says whether there is one that affects values.
template <class Read>
bool with_gdal_sidecar(const ImageFile& file, bool is_xml, Read read) {
  return std::ranges::any_of(file.companions(), [&](const Companion& companion) {
    const std::string& name = companion.name;
    const SharedBytes sidecar = name.ends_with(".xml") == is_xml ? ImageFile::open(companion) : nullptr;
    if (!sidecar || !affects_values(name, *sidecar)) return false;
    try {
      read(*sidecar);
    } catch (const BadImage& error) {
      throw BadImage(error.kind(), fmt::format("its sidecar {}: {}", name, error.what()));
    }
    file.depends_on(*sidecar);
    return true;
  });
}

}  // namespace

GdalValidity read_gdal_validity(const ImageFile& file, TiffReader& tiff, const TiffLayout& first,
                                const TiffPages& pages, const GdalMetadata& metadata, bool is_one_page,
                                PixelSink& sink) {
  const ImageInfo& info = first.info;
  const std::optional<double> option = file.options().nodata;
  if (option && !std::isfinite(*option)) return {info.nodata};

  GdalValidity validity;
  if (pages.mask) {
    tiff.go_to(*pages.mask);
    validity.shown = read_gdal_mask(file, tiff, info, sink);
    tiff.go_to(pages.all.front());
  } else {
    with_gdal_sidecar(file, false, [&](const ByteSource& mask) {
      validity.shown = read_gdal_mask(mask, TiffReader(mask), info, sink);
    });
  }
  if (!validity.shown) {
    if (option) return {info.nodata};
    // NaN is never counted anyway, and would not equal itself below.
    const std::optional<double> tagged = std::isfinite(info.nodata.value_or(0)) ? info.nodata : std::nullopt;
    HidingValues values(info.samples, tagged);
    std::string hidden_color = metadata.hidden_color;
    with_gdal_sidecar(file, true, [&](const ByteSource& aux) { read_aux_nodata(aux, values, hidden_color); });
    const HidingValues color = parse_hidden_color(hidden_color, info.samples);
    const bool skips_last = info.alpha && (!info.alpha_is_doubtful || values.back() == tagged);
    const auto bands = std::span(values).first(info.samples - (skips_last ? 1 : 0));
    if (color.empty() && std::equal(bands.begin() + 1, bands.end(), bands.begin()))
      return {values.front() == tagged ? info.nodata : values.front()};
    validity.shown = color.empty() ? shown_in_page(file, tiff, first, values, Hiding::by_band, sink)
                                   : shown_in_page(file, tiff, first, color, Hiding::by_color, sink);
  }
  if (!is_one_page)
    throw BadImage(ProblemKind::unsupported,
                   "GDAL's mask covers only the first page of this stack; to ignore it, set the option nodata to none");
  return validity;
}

}  // namespace pixstat::inline formats
