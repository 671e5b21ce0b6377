// Uses OpenJPEG directly. OpenCV 4.6, which wraps it, converts sYCC wrongly, takes the first of several gray bands
// for all of them, and accepts a truncated file.
#include "core/formats/images/jpeg2000.hpp"

#include <openjpeg.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/handle.hpp"
#include "core/base/text.hpp"
#include "core/formats/format.hpp"
#include "core/image/unpack.hpp"

namespace pixstat::inline formats {
namespace {

using Components = std::span<const opj_image_comp_t>;

SampleType sample_type(Components components) {
  using enum SampleType;
  const opj_image_comp_t& first = components.front();
  const auto is_alike = [&](const opj_image_comp_t& other) {
    return other.prec == first.prec && other.sgnd == first.sgnd;
  };
  if (!std::all_of(components.begin(), components.end(), is_alike)) {
    throw BadImage(ProblemKind::unsupported, "a JPEG 2000 whose bands differ in depth is not supported");
  }
  if (first.prec <= 8) return first.sgnd != 0 ? int8 : uint8;
  if (first.prec <= 16) return first.sgnd != 0 ? int16 : uint16;
  return first.sgnd != 0 ? int32 : uint32;
}

ImageInfo describe(const opj_image_t& image) {
  const Components components(image.comps, image.numcomps);
  ImageInfo info{
      .width = components[0].w, .height = components[0].h, .type = sample_type(components), .samples = image.numcomps};
  const bool bytes = info.type == SampleType::uint8;
  if (image.color_space == OPJ_CLRSPC_CMYK && info.samples == 4 && bytes) {
    info.model = ColorModel::cmyk;
    return info;
  }
  // Pillow treats a second or fourth 8-bit band as alpha, even if it is not marked.
  const bool is_gray = image.color_space == OPJ_CLRSPC_GRAY;
  info.alpha = info.samples > 1 &&
               (components.back().alpha != 0 || (bytes && (info.samples == 2 || (info.samples == 4 && !is_gray))));
  const uint64_t colors = info.samples - (info.alpha ? 1 : 0);
  if (colors > 1) info.model = colors == 3 && !is_gray ? ColorModel::rgb : ColorModel::bands;
  return info;
}

/// ITU-R 601 as Pillow has it, with six bits after the point.
void ycc_to_rgb(std::span<int32_t> pixel, unsigned bits) {
  const auto term = [&](double weight, int32_t chroma) {
    return static_cast<int64_t>(std::trunc(weight * (chroma - (1 << (bits - 1))) * 64 + 0.5));
  };
  const auto plus = [&, luma = pixel[0]](int64_t terms) {
    return static_cast<int32_t>(std::clamp<int64_t>(luma + (terms >> 6), 0, (int64_t{1} << bits) - 1));
  };
  const int32_t blue = pixel[1];
  const int32_t red = pixel[2];
  pixel[0] = plus(term(1.402, red));
  pixel[1] = plus(term(-0.34414, blue) + term(-0.71414, red));
  pixel[2] = plus(term(1.772, blue));
}

/// Interleaves the components; the samples of a subsampled one are repeated.
void emit_rows(const opj_image_t& image, const ImageInfo& info, PixelSink& sink) {
  const Components components(image.comps, image.numcomps);
  const bool is_ycc = info.model == ColorModel::rgb && components[0].sgnd == 0 &&
                      (image.color_space == OPJ_CLRSPC_SYCC || components[1].dx != components[0].dx);
  std::vector<int32_t> values(info.width * info.samples);
  Buffer row(info.width * info.pixel_bytes());
  for (size_t y = 0; y < info.height; ++y) {
    for (size_t band = 0; band < info.samples; ++band) {
      const opj_image_comp_t& component = components[band];
      const int32_t* const stored =
          component.data + std::min<size_t>(y * components[0].dy / component.dy, component.h - 1) * component.w;
      for (size_t x = 0; x < info.width; ++x) {
        values[x * info.samples + band] =
            stored[std::min<size_t>(x * components[0].dx / component.dx, component.w - 1)];
      }
    }
    for (size_t x = 0; is_ycc && x < info.width; ++x) ycc_to_rgb({&values[x * info.samples], 3}, components[0].prec);
    with_sample_type(info.type, [&]<class T>(T) {
      if constexpr (std::is_integral_v<T>) std::copy(values.begin(), values.end(), reinterpret_cast<T*>(row.data()));
    });
    sink.consume({.data = row.data(), .width = info.width, .height = 1, .y = y});
  }
}

class Jpeg2000Decoder {
 public:
  explicit Jpeg2000Decoder(const ByteSource& file)
      : file_(file), codec_(allocated(opj_create_decompress(file.bytes()[0] == 0 ? OPJ_CODEC_JP2 : OPJ_CODEC_J2K))) {
    opj_stream_set_user_data(stream_.get(), this, nullptr);
    opj_stream_set_user_data_length(stream_.get(), file.size());
    opj_stream_set_read_function(stream_.get(), [](void* into, OPJ_SIZE_T size, void* handle) {
      const size_t count = self(handle).file_.read_at(self(handle).position_, {static_cast<uint8_t*>(into), size});
      self(handle).position_ += count;
      return count > 0 ? count : static_cast<OPJ_SIZE_T>(-1);
    });
    opj_stream_set_skip_function(stream_.get(), [](OPJ_OFF_T size, void* handle) {
      self(handle).position_ += static_cast<uint64_t>(size);
      return size;
    });
    opj_stream_set_seek_function(stream_.get(), [](OPJ_OFF_T position, void* handle) {
      self(handle).position_ = static_cast<uint64_t>(position);
      return OPJ_TRUE;
    });
    opj_set_error_handler(
        codec_.get(), [](const char* message, void* handle) { self(handle).record_error(message); }, this);
    opj_set_warning_handler(
        codec_.get(),
        [](const char* message, void* handle) {
          if (std::string_view(message).find("EOC") != std::string_view::npos) self(handle).record_error(message);
        },
        this);
  }

  void decode(PixelSink& sink, bool is_ycc = false) {
    opj_dparameters_t parameters{};
    opj_set_default_decoder_parameters(&parameters);
    opj_image_t* header = nullptr;
    const bool has_header =
        opj_setup_decoder(codec_.get(), &parameters) != 0 && opj_read_header(stream_.get(), codec_.get(), &header) != 0;
    const Handle<opj_image_t, opj_image_destroy> image(header);
    check(has_header);
    const ImageInfo claimed{
        .width = image->x1 - image->x0, .height = image->y1 - image->y0, .samples = image->numcomps};
    check_limits(claimed);
    sink.reserve(claimed.width * claimed.height * claimed.samples * sizeof(int32_t));
    check(opj_decode(codec_.get(), stream_.get(), image.get()) != 0 &&
          opj_end_decompress(codec_.get(), stream_.get()) != 0);
    check(std::all_of(image->comps, image->comps + image->numcomps,
                      [](const auto& band) { return band.data != nullptr; }));

    if (is_ycc) image->color_space = OPJ_CLRSPC_SYCC;
    ImageInfo info = describe(*image);
    const unsigned bits = image->comps[0].prec;
    const Levels levels = stretched_levels((1U << std::min(bits, 8U)) - 1);
    if (bits < 8 && info.type == SampleType::uint8) info.levels = &levels;
    info.white = white_of(info.type, bits);
    sink.begin(info);
    if (info.alpha && image->comps[info.samples - 1].alpha == 0) sink.note(Note::alpha_dropped);
    emit_rows(*image, info, sink);
  }

 private:
  static Jpeg2000Decoder& self(void* handle) { return *static_cast<Jpeg2000Decoder*>(handle); }

  void record_error(const char* message) {
    if (first_error_.empty()) first_error_ = trimmed(message);
  }

  void check(bool succeeded) const {
    if (succeeded && first_error_.empty()) return;
    if (as_text(file_.bytes()).ends_with("\xFF\xD9")) {
      throw BadImage(ProblemKind::corrupt, first_error_.empty() ? "OpenJPEG cannot read it" : first_error_);
    }
    throw BadImage(ProblemKind::truncated, "the file ends inside its pixel data");
  }

  const ByteSource& file_;
  uint64_t position_ = 0;
  std::string first_error_;
  Handle<opj_codec_t, opj_destroy_codec> codec_;
  Handle<opj_stream_t, opj_stream_destroy> stream_{allocated(opj_stream_create(size_t{64} << 10, OPJ_TRUE))};
};

/// Copies rows to their places in a tile.
class TileSink final : public PixelSink {
 public:
  TileSink(const ImageInfo& tile, Window used, uint8_t* pixels) : tile_(tile), used_(used), pixels_(pixels) {}

  void begin(const ImageInfo& info) override {
    require(info.type == tile_.type && info.samples == tile_.samples && info.width <= tile_.width &&
            info.height <= tile_.height && info.width >= used_.columns.end() && info.height >= used_.rows.end());
  }
  void reserve(uint64_t bytes) override {
    require(bytes <= tile_.width * tile_.height * tile_.samples * sizeof(int32_t));
  }
  void consume(const PixelBlock& row) override {
    std::copy_n(row.data, row.width * tile_.pixel_bytes(), pixels_ + row.y * tile_.width * tile_.pixel_bytes());
  }
  bool takes_planes() const override { return false; }
  void in_parts(size_t count, const std::function<void(size_t, PixelSink&)>& decode_part) override {
    for (size_t part = 0; part < count; ++part) decode_part(part, *this);
  }
  void note(Note /*note*/) override {}

 private:
  static void require(bool fits) {
    if (!fits) throw BadImage(ProblemKind::corrupt, "a JPEG 2000 tile differs from what the TIFF's tags say");
  }

  const ImageInfo& tile_;
  Window used_;
  uint8_t* pixels_;
};

void decode_jpeg2000(const ImageFile& file, PixelSink& sink) {
  Jpeg2000Decoder(file).decode(sink);
}

}  // namespace

void decode_jpeg2000_tile(Bytes stream, const ImageInfo& tile, Window used, bool is_ycc, uint8_t* pixels) {
  if (stream.empty()) throw BadImage(ProblemKind::truncated, "the file ends inside its pixel data");
  const MemorySource file(stream);
  TileSink sink(tile, used, pixels);
  Jpeg2000Decoder(file).decode(sink, is_ycc);
}

using namespace std::string_view_literals;

extern const Format jpeg2000_format{.name = "JPEG 2000",
                                    .extensions = ".jp2 .j2k .j2c .jpx .jpf",
                                    .matches =
                                        [](Bytes head, std::string_view) {
                                          return has_signature(head, {"\0\0\0\x0CjP  "sv, "\xFF\x4F\xFF\x51"});
                                        },
                                    .decode = decode_jpeg2000};

}  // namespace pixstat::inline formats
