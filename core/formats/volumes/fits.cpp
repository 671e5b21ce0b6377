// FITS, from astronomy: a primary array and any number of extensions, each with a header. Samples are big-endian.
#include <fmt/format.h>

#include <array>
#include <cmath>

#include "core/base/text.hpp"
#include "core/conventions/words.hpp"
#include "core/formats/format.hpp"
#include "core/formats/no_image.hpp"
#include "core/formats/volumes/fits_header.hpp"
#include "core/formats/volumes/raw_volume.hpp"

namespace pixstat::inline formats {
namespace {

constexpr size_t max_fits_units = 10'000;

/// What a header says about its image.
struct FitsImage {
  /// Among all units, as astropy numbers them.
  size_t index = 0;
  /// In lower case.
  std::string name;
  uint64_t start = 0;
  Shape sizes;
  int bits = 0;
  Rescale rescale;
  std::optional<double> blank;
  bool has_bands = false;
  bool is_compressed = false;

  bool is_stored_like(const FitsImage& other) const {
    const auto storage = [](const FitsImage& it) {
      return std::tie(it.sizes, it.bits, it.rescale.slope, it.rescale.intercept, it.blank, it.is_compressed);
    };
    return storage(*this) == storage(other);
  }

  /// Errors, weights and flags, which go with an image.
  bool is_auxiliary() const {
    return is_one_of(name,
                     "err error errors sigma uncert var variance var_poisson var_rnoise var_flat ivar invvar wht "
                     "weight weights dq mask flags quality con ctx samp time area");
  }
};

/// Three planes without a coordinate are how colour is stored.
bool third_axis_has_bands(const FitsHeader& header) {
  if (header.sizes().size() < 3) return false;
  const std::string type = lower_case(header.text("CTYPE3"));
  if (!type.empty()) return is_one_of(type, "rgb color band bands filter stokes");
  return header.sizes()[2] == 3 || !header.text("BANDS").empty();
}

std::optional<FitsImage> image_of_unit(const FitsHeader& header, size_t index) {
  const bool is_compressed = header.text("XTENSION") == "BINTABLE" && header.text("ZIMAGE") == "T";
  const bool is_array = index == 0 || header.text("XTENSION") == "IMAGE";
  if (!is_compressed && (!is_array || header.sizes().size() < 2 || product_of(header.sizes()) == 0))
    return std::nullopt;
  const std::string_view name = header.text("EXTNAME");
  return FitsImage{.index = index,
                   .name = index == 0 && name.empty() ? "primary" : lower_case(name),
                   .start = header.data_start(),
                   .sizes = header.sizes(),
                   .bits = header.bits(),
                   .rescale = {header.number("BSCALE").value_or(1), header.number("BZERO").value_or(0)},
                   .blank = header.bits() > 0 ? header.number("BLANK") : std::nullopt,
                   .has_bands = third_axis_has_bands(header),
                   .is_compressed = is_compressed};
}

/// The standard lets other bytes follow the last unit.
bool begins_extension(const ByteSource& file, uint64_t at) {
  std::array<uint8_t, 8> start{};
  const size_t size = file.read_at(at, start);
  return size > 0 && std::string_view("XTENSION").starts_with(as_text(start).substr(0, size));
}

std::vector<FitsImage> fits_images(const ByteSource& file, PixelSink& sink) {
  std::vector<FitsImage> images;
  uint64_t at = 0;
  for (size_t index = 0; index == 0 || begins_extension(file, at); ++index) {
    if (index == max_fits_units)
      throw BadImage(ProblemKind::too_large, fmt::format("it has more than {} headers", with_commas(max_fits_units)));
    sink.poll();
    const FitsHeader header(file, at);
    if (auto image = image_of_unit(header, index)) images.push_back(std::move(*image));
    at = header.end();
  }
  if (!images.empty()) return images;
  if (at < file.size())
    throw BadImage(ProblemKind::corrupt, "it has no image, and ends in bytes that are not an extension");
  throw NoImage("FITS file without an image");
}

const FitsImage& chosen_fits_image(const std::vector<FitsImage>& images, const std::string& key) {
  const auto found = std::ranges::find_if(images, [wanted = lower_case(key)](const FitsImage& it) {
    return wanted.empty() ? !it.is_auxiliary() : it.name == wanted || std::to_string(it.index) == wanted;
  });
  if (found != images.end()) return *found;
  if (key.empty()) return images.front();
  std::vector<std::string> keys;
  keys.reserve(images.size());
  for (const FitsImage& it : images) keys.push_back(it.name.empty() ? std::to_string(it.index) : upper_case(it.name));
  throw BadImage(ProblemKind::mismatch,
                 printable(fmt::format("it has no image '{}'; the option key takes {}", key, list_of(keys))));
}

/// The samples of several images of one size, one after another.
class FitsSamples final : public ByteSource {
 public:
  FitsSamples(const ByteSource& file, const FitsImage& like, std::vector<uint64_t> starts, bool flips_sign)
      : file_(file),
        starts_(std::move(starts)),
        sample_bytes_(static_cast<uint64_t>(std::abs(like.bits) / 8)),
        image_bytes_(product_of(Shape{product_of(like.sizes), sample_bytes_})),
        flips_sign_(flips_sign) {}

  uint64_t size() const override { return product_of(Shape{starts_.size(), image_bytes_}); }

  size_t read_at(uint64_t offset, MutableBytes into) const override {
    size_t done = 0;
    for (size_t count = 1; count > 0 && done < into.size() && offset + done < size(); done += count) {
      const uint64_t within = (offset + done) % image_bytes_;
      count = file_.read_at(starts_[(offset + done) / image_bytes_] + within,
                            into.subspan(done, std::min(into.size() - done, image_bytes_ - within)));
    }
    const size_t first_sample = (sample_bytes_ - offset % sample_bytes_) % sample_bytes_;
    for (size_t at = first_sample; flips_sign_ && at < done; at += sample_bytes_) into[at] ^= 0x80U;
    return done;
  }

 private:
  const ByteSource& file_;
  std::vector<uint64_t> starts_;
  uint64_t sample_bytes_;
  uint64_t image_bytes_;
  bool flips_sign_;
};

/// FITS has neither signed bytes nor wider unsigned integers. It stores them with an offset of half their range.
bool has_other_sign(const FitsImage& image) {
  return image.bits > 0 && image.rescale.slope == 1 &&
         image.rescale.intercept == (image.bits == 8 ? -128 : std::ldexp(1, image.bits - 1));
}

SampleType fits_sample_type(int bits, bool flips_sign) {
  using enum SampleType;
  if (bits < 0) return bits == -32 ? float32 : float64;
  if (bits == 8) return flips_sign ? int8 : uint8;
  if (bits == 16) return flips_sign ? uint16 : int16;
  return flips_sign ? uint32 : int32;
}

RawVolume fits_volume(const FitsImage& image, bool flips_sign, const std::string& axes) {
  RawVolume volume{.sizes = image.sizes, .letters = spatial_letters(image.sizes.size())};
  if (image.has_bands) volume.letters[2] = 'C';
  volume.name_axes({axes.rbegin(), axes.rend()});  // astropy's arrays have the fastest axis last.
  volume.storage.type = {fits_sample_type(image.bits, flips_sign), true, image.bits == 64};
  if (!flips_sign) volume.rescale = image.rescale;
  if (image.blank) volume.nodata = *image.blank + (flips_sign ? image.rescale.intercept : 0);
  return volume;
}

void decode_fits(const ImageFile& file, PixelSink& sink) {
  const ReadOptions& options = file.options();
  const std::vector<FitsImage> images = fits_images(file, sink);
  if (options.keys.size() > 1)
    throw BadImage(ProblemKind::unsupported, "a FITS file is one image, so the option key names one of its extensions");
  const std::string key = options.keys.empty() ? "" : options.keys[0];
  const FitsImage& chosen = chosen_fits_image(images, key);
  if (chosen.is_compressed)
    throw BadImage(ProblemKind::unsupported, "FITS with tile compression is not supported; unpack it with funpack");

  // The chips of one camera have the same name.
  const bool goes_by_name = !chosen.name.empty() && key != std::to_string(chosen.index);
  std::vector<uint64_t> starts;
  bool has_others = false;
  for (const FitsImage& image : images) {
    const bool shares_name = goes_by_name && image.name == chosen.name;
    if (&image == &chosen || (shares_name && image.is_stored_like(chosen))) {
      starts.push_back(image.start);
    } else if (shares_name || (key.empty() && !image.is_auxiliary())) {
      has_others = true;
    }
  }

  const bool flips_sign = has_other_sign(chosen) && !options.stored;
  RawVolume volume = fits_volume(chosen, flips_sign, options.axes);
  volume.sizes.push_back(starts.size());
  volume.letters += 'Z';
  decode_raw_volume(volume, FitsSamples(file, chosen, std::move(starts), flips_sign), sink);
  if (has_others) sink.note(Note::images_missing);
}

}  // namespace

extern const Format fits_format{.name = "FITS",
                                .extensions = ".fits .fts .fz",
                                .matches = [](Bytes head, std::string_view) { return has_at(head, 0, "SIMPLE  = "); },
                                .decode = decode_fits,
                                .seeks = true};

}  // namespace pixstat::inline formats
