#include <gif_lib.h>

#include <algorithm>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/handle.hpp"
#include "core/formats/format.hpp"
#include "core/image/unpack.hpp"

namespace pixstat::inline formats {
namespace {

void close_gif(GifFileType* gif) {
  DGifCloseFile(gif, nullptr);
}

class GifDecoder {
 public:
  explicit GifDecoder(const ByteSource& file) : file_(file) {
    int error = 0;
    gif_.reset(DGifOpen(this, read, &error));
    if (!gif_) throw fault(error);
  }

  void decode(PixelSink& sink) {
    const std::optional<uint8_t> transparent = go_to_first_frame();
    const uint8_t surround = transparent.value_or(0);  // What Pillow fills the canvas with.
    const GifImageDesc& frame = gif_->Image;
    if (frame.Width <= 0 || frame.Height <= 0) throw fault(D_GIF_ERR_IMAGE_DEFECT);
    // As in Pillow, the canvas grows to hold a frame that extends past it.
    ImageInfo info{.width = static_cast<uint64_t>(std::max(gif_->SWidth, frame.Left + frame.Width)),
                   .height = static_cast<uint64_t>(std::max(gif_->SHeight, frame.Top + frame.Height))};
    Palette palette{};
    if (!is_gray_ramp(palette, read_palette(palette))) {
      info.model = ColorModel::palette;
      info.palette = &palette;
    }
    Levels opacities{};
    if (transparent) {
      opacities.fill(255);
      opacities.at(*transparent) = 0;
      info.opacities = &opacities;
    }
    sink.begin(info);

    std::vector<uint8_t> row(info.width, surround);
    const auto emit = [&](int y) {
      sink.consume({.data = row.data(), .width = row.size(), .height = 1, .y = static_cast<size_t>(y)});
    };
    using Passes = std::vector<std::pair<int, int>>;
    for (const auto& [first, step] : frame.Interlace ? Passes{{0, 8}, {4, 8}, {2, 4}, {1, 2}} : Passes{{0, 1}}) {
      for (int y = first; y < frame.Height; y += step) {
        check(DGifGetLine(gif_.get(), row.data() + frame.Left, frame.Width));
        emit(frame.Top + y);
      }
    }
    // Last, since a few damaged bytes can claim a canvas that takes seconds.
    std::fill(row.begin(), row.end(), surround);
    for (int y = 0; y < static_cast<int>(info.height); ++y) {
      if (y < frame.Top || y >= frame.Top + frame.Height) emit(y);
    }
  }

 private:
  static int read(GifFileType* gif, GifByteType* into, int size) {
    auto& self = *static_cast<GifDecoder*>(gif->UserData);
    const size_t count = self.file_.read_at(self.position_, {into, static_cast<size_t>(size)});
    self.position_ += count;
    self.cut_ = self.cut_ || count < static_cast<size_t>(size);
    return static_cast<int>(count);
  }

  BadImage fault(int error) const {
    if (cut_) return {ProblemKind::truncated, "the file ends inside its first frame"};
    const char* const message = GifErrorString(error);
    return {ProblemKind::corrupt, message != nullptr ? message : "its GIF data is damaged"};
  }

  void check(int status) const {
    if (status == GIF_ERROR) throw fault(gif_->Error);
  }

  /// Returns its transparent index.
  std::optional<uint8_t> go_to_first_frame() {
    std::optional<uint8_t> transparent;
    for (GifRecordType record{}; check(DGifGetRecordType(gif_.get(), &record)), record != IMAGE_DESC_RECORD_TYPE;) {
      if (record != EXTENSION_RECORD_TYPE) throw fault(D_GIF_ERR_NO_IMAG_DSCR);
      int code = 0;
      GifByteType* block = nullptr;  // Its length, then its bytes.
      check(DGifGetExtension(gif_.get(), &code, &block));
      if (code == GRAPHICS_EXT_FUNC_CODE && block != nullptr && block[0] >= 4 && (block[1] & 1) != 0)
        transparent = block[4];
      while (block != nullptr) check(DGifGetExtensionNext(gif_.get(), &block));
    }
    check(DGifGetImageDesc(gif_.get()));
    return transparent;
  }

  /// Returns the number of colours.
  size_t read_palette(Palette& palette) const {
    const ColorMapObject* const map = gif_->Image.ColorMap != nullptr ? gif_->Image.ColorMap : gif_->SColorMap;
    const size_t size = map != nullptr ? static_cast<size_t>(map->ColorCount) : 0;
    for (size_t i = 0; i < size; ++i) palette.at(i) = {map->Colors[i].Red, map->Colors[i].Green, map->Colors[i].Blue};
    return size;
  }

  const ByteSource& file_;
  uint64_t position_ = 0;
  bool cut_ = false;
  Handle<GifFileType, close_gif> gif_;
};

void decode_gif(const ImageFile& file, PixelSink& sink) {
  GifDecoder(file).decode(sink);
}

}  // namespace

extern const Format gif_format{.name = "GIF",
                               .extensions = ".gif",
                               .matches =
                                   [](Bytes head, std::string_view) {
                                     return has_signature(head, {"GIF87a", "GIF89a"});
                                   },
                               .decode = decode_gif};

}  // namespace pixstat::inline formats
