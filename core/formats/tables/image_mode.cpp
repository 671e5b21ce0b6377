#include "core/formats/tables/image_mode.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/color.hpp"

namespace pixstat::inline formats {
namespace {

struct PillowMode {
  std::string_view name;
  ColorModel model = ColorModel::gray;
  SampleType type = SampleType::uint8;
  bool alpha = false;

  size_t colors() const { return model == ColorModel::rgb ? 3 : 1; }
};

/// Those that pixstat converts to, or that an image may have already.
constexpr std::array pillow_modes{PillowMode{"1"},
                                  PillowMode{"L"},
                                  PillowMode{.name = "LA", .alpha = true},
                                  PillowMode{"RGB", ColorModel::rgb},
                                  PillowMode{.name = "RGBA", .model = ColorModel::rgb, .alpha = true},
                                  PillowMode{.name = "I", .type = SampleType::int32},
                                  PillowMode{.name = "I;16", .type = SampleType::uint16},
                                  PillowMode{.name = "F", .type = SampleType::float32},
                                  PillowMode{"P", ColorModel::palette},
                                  PillowMode{"CMYK", ColorModel::cmyk}};

BadImage unconvertible(std::string_view mode) {
  return {
      ProblemKind::unsupported,
      fmt::format("its column's mode is {}, to which pixstat cannot convert it; the option stored counts it as it is",
                  printable(mode.substr(0, 20)))};
}

/// Converts rows as Pillow does: colours become 8 bits as they are loaded, and deep gray is clipped, not scaled.
class ModeConverter {
 public:
  ModeConverter(const ImageInfo& stored, const PillowMode& mode)
      : mode_(mode),
        stored_(stored),
        loaded_(as_loaded(stored)),
        recolor_(loaded_, weighs_colors() ? ColorMode::gray : ColorMode::automatic) {}

  ImageInfo info() const {
    return {.width = stored_.width,
            .height = stored_.height,
            .model = mode_.model,
            .type = mode_.type,
            .samples = mode_.colors() + (mode_.alpha ? 1 : 0),
            .alpha = mode_.alpha,
            .depth = stored_.depth};
  }

  static ImageInfo as_loaded(ImageInfo info) {
    if (info.type == SampleType::uint16 && (info.model != ColorModel::gray || info.alpha))
      info.type = SampleType::uint8;
    return info;
  }

  /// Valid until the next call.
  PixelBlock convert(PixelBlock block) {
    const size_t row_bytes = block.width * info().pixel_bytes();
    converted_.resize(row_bytes * block.height);
    for (size_t y = 0; y < block.height; ++y) {
      const Bytes row = load({block.data + y * block.stride_bytes, block.width * stored_.pixel_bytes()});
      convert_row(row, converted_.writable().subspan(y * row_bytes, row_bytes));
    }
    block.data = converted_.data();
    block.stride_bytes = row_bytes;
    return block;
  }

 private:
  /// For floats, Pillow has other weights, and does not round.
  bool weighs_colors() const { return mode_.colors() == 1 && mode_.type != SampleType::float32; }

  Bytes load(Bytes row) {
    if (loaded_.type == stored_.type) return row;
    const auto deep = as_samples<uint16_t>(row);
    const unsigned levels = (stored_.white != 0 ? stored_.white : UINT16_MAX) + 1U;
    narrowed_.resize(deep.size());
    std::ranges::transform(deep, narrowed_.data(),
                           [&](unsigned it) { return static_cast<uint8_t>(it * 256 / levels); });
    return narrowed_.bytes();
  }

  void convert_row(Bytes row, MutableBytes into) {
    const Bytes colors = recolor_.convert(row);
    if (mode_.name == "1" && std::ranges::any_of(colors, [](uint8_t it) { return it != 0 && it != UINT8_MAX; }))
      throw unconvertible(mode_.name);  // Pillow would dither it.
    with_sample_type(recolor_.type(), [&]<class From>(From) {
      const auto from = as_samples<From>(colors);
      if (mode_.type == SampleType::uint8) return copy_colors<uint8_t>(from, into);
      if (mode_.type == SampleType::uint16) return copy_colors<uint16_t>(from, into);
      return mode_.type == SampleType::int32 ? copy_colors<int32_t>(from, into) : copy_as_floats(from, into);
    });
    if (!mode_.alpha) return;
    const size_t samples = mode_.colors() + 1;
    for (size_t x = 1; x * samples <= into.size(); ++x)
      into[x * samples - 1] = alpha_of(row.subspan((x - 1) * loaded_.pixel_bytes(), loaded_.pixel_bytes()));
  }

  uint8_t alpha_of(Bytes pixel) const {
    if (loaded_.type != SampleType::uint8) return UINT8_MAX;
    if (loaded_.alpha) return pixel.back();
    if (loaded_.opacities != nullptr) return (*loaded_.opacities)[pixel.front()];
    const auto& clear = loaded_.transparent_color;
    return clear && std::equal(pixel.begin(), pixel.end(), clear->begin()) ? 0 : UINT8_MAX;
  }

  template <class To, class From>
  void copy_colors(std::span<const From> from, MutableBytes into) const {
    const size_t from_step = recolor_.samples();
    const size_t channel_step = recolor_.kind().channels == 3 ? 1 : 0;
    const size_t colors = mode_.colors();
    auto* to = reinterpret_cast<To*>(into.data());
    for (size_t at = 0; at < from.size(); at += from_step, to += colors + (mode_.alpha ? 1 : 0)) {
      for (size_t c = 0; c < colors; ++c) {
        const auto value = static_cast<double>(from[at + c * channel_step]);
        using Range = std::numeric_limits<To>;
        to[c] = std::isnan(value) ? To() : static_cast<To>(std::clamp<double>(value, Range::min(), Range::max()));
      }
    }
  }

  template <class From>
  void copy_as_floats(std::span<const From> from, MutableBytes into) const {
    const bool has_colors = recolor_.kind().channels == 3;
    const auto at = [&](size_t index) { return static_cast<double>(from[index]); };
    auto* to = reinterpret_cast<float*>(into.data());
    for (size_t i = 0; i < from.size(); i += recolor_.samples())
      *to++ = static_cast<float>(has_colors ? (299 * at(i) + 587 * at(i + 1) + 114 * at(i + 2)) / 1000 : at(i));
  }

  const PillowMode& mode_;
  ImageInfo stored_;
  ImageInfo loaded_;
  Recolor recolor_;
  Buffer narrowed_;
  Buffer converted_;
};

/// Null for an image that has the mode already.
const PillowMode* conversion_of(const ImageInfo& info, std::string_view name) {
  const auto* const mode = std::ranges::find(pillow_modes, name, &PillowMode::name);
  const bool is_rescaled = info.rescale && !info.rescale->is_identity();
  if (mode == pillow_modes.end() || info.model == ColorModel::bands || is_rescaled) throw unconvertible(name);
  const bool is_gray = info.model == ColorModel::gray;
  const bool has_bytes = ModeConverter::as_loaded(info).type == SampleType::uint8;
  if (name == "1" && is_gray && has_bytes && !info.alpha) return mode;  // Its values have to be looked at.
  // Gray bytes are the indices of a gray palette.
  const bool has_model = info.model == mode->model || (is_gray && mode->model == ColorModel::palette);
  if (has_model && info.type == mode->type && info.alpha == mode->alpha) return nullptr;
  if (name == "1" || name == "P" || name == "CMYK" || (!is_gray && !has_bytes)) throw unconvertible(name);
  return mode;
}

/// Converts the blocks on their way to a unit's sink, or to that of one of its parts.
class ModeSink final : public UnitSink {
 public:
  ModeSink(UnitSink& unit, PixelSink& sink, std::string_view mode) : unit_(unit), sink_(sink), mode_(mode) {}

  void begin(const ImageInfo& info) override {
    check_limits(info);
    prepare(info);
    sink_.begin(converter_ ? converter_->info() : info);
  }
  void consume(const PixelBlock& block) override {
    if (!converter_) return sink_.consume(block);
    // A decoder may give all of its image at once, which should not be held a second time.
    constexpr size_t rows_at_once = 16;
    PixelBlock rows = block;
    for (size_t y = 0; y < block.height; y += rows_at_once) {
      rows.data = block.data + y * block.stride_bytes;
      rows.y = block.y + y * block.y_step;
      rows.height = std::min(rows_at_once, block.height - y);
      sink_.consume(converter_->convert(rows));
    }
  }
  bool takes_planes() const override { return !converter_ && sink_.takes_planes(); }
  void in_parts(size_t count, const std::function<void(size_t, PixelSink&)>& decode_part) override {
    sink_.in_parts(count, [&](size_t index, PixelSink& part) {
      ModeSink converting(unit_, part, mode_);
      converting.prepare(info_);
      decode_part(index, converting);
    });
  }

  void reserve(uint64_t bytes) override { sink_.reserve(bytes); }
  void note(Note note) override { sink_.note(note); }
  void poll() override { sink_.poll(); }
  std::optional<Window> window() const override { return converter_ ? std::nullopt : sink_.window(); }
  void hold(uint64_t bytes) override { unit_.hold(bytes); }
  void orient(const std::function<Orientation()>& read, bool always_turns) override {
    unit_.orient(read, always_turns);
  }
  void decode_and_hash(const std::function<void()>& decode,
                       const std::function<void(const std::function<void()>&)>& hash) override {
    unit_.decode_and_hash(decode, hash);
  }

 private:
  void prepare(const ImageInfo& info) {
    info_ = info;
    if (const PillowMode* const mode = conversion_of(info, mode_)) converter_.emplace(info, *mode);
  }

  UnitSink& unit_;
  PixelSink& sink_;
  std::string_view mode_;
  ImageInfo info_;
  std::optional<ModeConverter> converter_;
};

class UnitInMode final : public Unit {
 public:
  UnitInMode(std::unique_ptr<Unit> unit, std::string_view mode) : unit_(std::move(unit)), mode_(mode) {}

  size_t held_bytes() const override { return unit_->held_bytes(); }
  Fingerprint decode(UnitSink& sink) override {
    ModeSink converting(sink, sink, mode_);
    return unit_->decode(converting);
  }

 private:
  std::unique_ptr<Unit> unit_;
  std::string mode_;
};

}  // namespace

std::unique_ptr<Unit> in_image_mode(std::unique_ptr<Unit> unit, std::string_view mode) {
  if (mode.empty()) return unit;
  return std::make_unique<UnitInMode>(std::move(unit), mode);
}

}  // namespace pixstat::inline formats
