// libjpeg fills in missing data and only warns, so the warnings decide whether an image is complete.
#include "core/formats/images/jpeg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstdio>

// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/formats/format.hpp"
#include "core/formats/images/fast_jpeg/decoder.hpp"
#include "core/formats/images/orientation.hpp"
#include "core/image/unpack.hpp"

namespace pixstat::inline formats {
namespace {

constexpr size_t rows_per_block = 16;
/// A scan can be cancelled between two skips.
constexpr size_t max_skipped_rows = 1024;
/// The fast path's copy of a larger file would be too much memory.
constexpr size_t max_fast_bytes = size_t{16} << 20;

class JpegDecoder {
 public:
  JpegDecoder() {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = [](j_common_ptr jpeg) { self(jpeg).abort_decoding(); };
    errors_.emit_message = [](j_common_ptr jpeg, int level) {
      if (level < 0) self(jpeg).on_warning();
    };
    progress_.progress_monitor = [](j_common_ptr jpeg) {
      if (self(jpeg).has_too_many_scans() || self(jpeg).is_cancelled()) self(jpeg).abort_decoding();
    };
  }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;
  ~JpegDecoder() { jpeg_destroy_decompress(&jpeg_); }

  size_t decode(Bytes bytes, PixelSink& sink, bool tries_fast_path) {
    bool several_scans = false;
    guarded([&] {
      jpeg_create_decompress(&jpeg_);
      jpeg_mem_src(&jpeg_, bytes.data(), bytes.size());
      jpeg_read_header(&jpeg_, TRUE);
      several_scans = jpeg_has_multiple_scans(&jpeg_) != 0;
    });
    const ImageInfo info = describe();
    sink.begin(info);
    const size_t fast_rows = tries_fast_path && !hit_end_of_file_ ? fast_jpeg::decode(jpeg_, sink) : 0;
    if (fast_rows == info.height) return fast_rows;

    if (several_scans) {
      sink.reserve(coefficient_bytes());
      jpeg_.progress = &progress_;
      sink_ = &sink;
    }
    guarded([&] { jpeg_start_decompress(&jpeg_); });
    const bool has_every_scan = !several_scans || all_coefficients_arrived();
    read_rows(info, fast_rows, sink);
    guarded([&] { jpeg_finish_decompress(&jpeg_); });

    // A writer may leave out the end marker and nothing else. But arithmetic coding cannot tell, half a marker shows
    // truncation, and data left over after the last pixel is what a download padded with zeros looks like.
    const bool may_lack_more = !has_every_scan || jpeg_.arith_code != 0 || bytes.back() == 0xFF || has_stray_data_;
    if (hit_end_of_file_ && may_lack_more) throw truncated();
    if (has_stray_data_) sink.note(Note::stray_jpeg_data);
    return fast_rows;
  }

 private:
  static JpegDecoder& self(j_common_ptr jpeg) { return *static_cast<JpegDecoder*>(jpeg->client_data); }
  static BadImage truncated() { return {ProblemKind::truncated, "the file ends inside its pixel data"}; }

  /// Runs calls into libjpeg, which leaves by longjmp: `call` may own nothing that has a destructor.
  template <class Call>
  void guarded(Call call) {
    if (setjmp(escape_) != 0) throw fault();
    call();
  }

  [[noreturn]] void abort_decoding() { std::longjmp(escape_, 1); }

  void on_warning() {
    switch (errors_.msg_code) {
      case JWRN_JPEG_EOF:
        hit_end_of_file_ = true;
        break;
      case JWRN_EXTRANEOUS_DATA:  // Harmless before the first scan; after it, padding or damage.
        has_stray_data_ = has_stray_data_ || jpeg_.input_scan_number > 0;
        break;
      case JWRN_ADOBE_XFORM:
      case JWRN_JFIF_MAJOR:
      case JWRN_NOT_SEQUENTIAL:
        break;
      default:
        abort_decoding();
    }
  }

  bool has_too_many_scans() const { return jpeg_.input_scan_number > limits::jpeg_scans; }

  bool is_cancelled() try {
    sink_->poll();
    return false;
  } catch (...) {
    cancellation_ = std::current_exception();
    return true;
  }

  BadImage fault() {
    if (cancellation_) std::rethrow_exception(cancellation_);
    if (has_too_many_scans())
      return {ProblemKind::too_large, fmt::format("it has more than {} scans", limits::jpeg_scans)};
    if (hit_end_of_file_) return truncated();
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&jpeg_), message.data());
    switch (errors_.msg_code) {
      case JERR_OUT_OF_MEMORY:
        throw std::bad_alloc();
      case JERR_IMAGE_TOO_BIG:
        return {ProblemKind::too_large, message.data()};
      case JERR_BAD_PRECISION:
      case JERR_SOF_UNSUPPORTED:
        return {ProblemKind::unsupported, message.data()};
      default:
        return {ProblemKind::corrupt, message.data()};
    }
  }

  /// libjpeg's defaults give gray, RGB or CMYK, and the same pixels as in Pillow.
  ImageInfo describe() const {
    ImageInfo info{.width = jpeg_.image_width, .height = jpeg_.image_height};
    info.samples = static_cast<uint64_t>(jpeg_.num_components);
    if (jpeg_.out_color_space == JCS_RGB) {
      info.model = ColorModel::rgb;
    } else if (jpeg_.out_color_space == JCS_CMYK) {
      static const Levels inverted = stretched_levels(255, true);  // As Adobe stores inks, and Pillow reads them.
      info.model = ColorModel::cmyk;
      info.levels = &inverted;
    } else if (jpeg_.out_color_space != JCS_GRAYSCALE) {
      throw BadImage(ProblemKind::unsupported,
                     fmt::format("a JPEG with {} components is not supported", jpeg_.num_components));
    }
    return info;
  }

  std::span<const jpeg_component_info> components() const {
    return {jpeg_.comp_info, static_cast<size_t>(jpeg_.num_components)};
  }

  uint64_t coefficient_bytes() const {
    uint64_t blocks = 0;
    for (const auto& component : components())
      blocks += uint64_t{component.width_in_blocks} * component.height_in_blocks;
    return blocks * sizeof(JBLOCK);
  }

  bool all_coefficients_arrived() const {
    return std::all_of(components().begin(), components().end(), [&](const jpeg_component_info& component) {
      if (component.quant_table == nullptr) return false;  // It was in no scan.
      if (jpeg_.coef_bits == nullptr) return true;
      const std::span missing_bits(jpeg_.coef_bits[component.component_index]);
      return std::all_of(missing_bits.begin(), missing_bits.end(), [](int bits) { return bits == 0; });
    });
  }

  /// Columns outside the window are only entropy decoded. Returns the first column that is fully decoded.
  size_t narrow_to(Span columns) {
    // Upsampling treats the new edges as the image's, and a very narrow image in another way.
    constexpr size_t margin = 8;
    auto first = static_cast<JDIMENSION>(columns.first - std::min(columns.first, margin));
    auto width = static_cast<JDIMENSION>(std::min<size_t>(columns.end() + margin, jpeg_.output_width) - first);
    if (width < 4 * margin) return 0;
    guarded([&] { jpeg_crop_scanline(&jpeg_, &first, &width); });
    return first;
  }

  /// The same for rows. The last is always decoded: a skip to the end would not look at the data, and so miss damage.
  size_t rows_to_skip(size_t y, Span wanted) const {
    if (y < wanted.first) return wanted.first - y;
    return y >= wanted.end() ? jpeg_.output_height - 1 - y : 0;
  }

  /// The sink already has the rows above `first_row`.
  void read_rows(const ImageInfo& info, size_t first_row, PixelSink& sink) {
    const Window window = sink.window().value_or(Window{{0, info.width}, {0, info.height}});
    const size_t left = window.columns.count < info.width ? narrow_to(window.columns) : 0;
    const size_t stride = info.width * info.samples;
    Buffer block(stride * rows_per_block);
    std::array<JSAMPROW, rows_per_block> rows{};
    for (size_t i = 0; i < rows.size(); ++i) rows[i] = block.data() + i * stride + left * info.samples;

    bool skips = false;
    for (size_t y = 0, height = 0; y < info.height; y += height) {
      const size_t rows_left = (y < first_row ? first_row : info.height) - y;
      height = std::min({rows_to_skip(y, window.rows), max_skipped_rows, rows_left});
      // libjpeg-turbo 2.1 loses its place if a skip follows one that ended inside a row of MCUs.
      skips = !skips && height >= rows_per_block;
      if (skips) {
        guarded([&] { jpeg_skip_scanlines(&jpeg_, static_cast<JDIMENSION>(height)); });
      } else {
        height = std::min(rows_per_block, rows_left);
        guarded([&] {
          for (size_t done = 0; done < height;) {
            done += jpeg_read_scanlines(&jpeg_, &rows[done], static_cast<JDIMENSION>(height - done));
          }
        });
      }
      if (y < first_row) continue;
      sink.consume(
          {.data = block.data(), .stride_bytes = skips ? 0 : stride, .width = info.width, .height = height, .y = y});
    }
  }

  jpeg_decompress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
  std::jmp_buf escape_{};
  PixelSink* sink_ = nullptr;
  std::exception_ptr cancellation_;
  bool hit_end_of_file_ = false;
  bool has_stray_data_ = false;
};

void decode_jpeg_file(const ImageFile& file, PixelSink& sink) {
  decode_jpeg(file.bytes(), sink, file.size() <= max_fast_bytes);
}

}  // namespace

size_t decode_jpeg(Bytes bytes, PixelSink& sink, bool tries_fast_path) {
  // A new decoder each time: libjpeg would reuse one image's tables for a next image that has none.
  return JpegDecoder().decode(bytes, sink, tries_fast_path);
}

extern const Format jpeg_format{
    .name = "JPEG",
    .extensions = ".jpg .jpeg .jpe .jfif .mpo",
    .matches = [](Bytes head, std::string_view) { return has_signature(head, {"\xFF\xD8\xFF"}); },
    .decode = decode_jpeg_file,
    .orientation = jpeg_orientation};

}  // namespace pixstat::inline formats
