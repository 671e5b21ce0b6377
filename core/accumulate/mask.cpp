#include "core/accumulate/mask.hpp"

#include <cmath>

#include "core/base/error.hpp"

namespace pixstat::inline accumulate {
namespace {

class MaskSink final : public UnitSink {
 public:
  MaskSink(const MaskRule& rule, PixelSink& host) : rule_(rule), host_(host) {}

  void orient(const std::function<Orientation()>& read, bool always_turns) override {
    if (rule_.heeds_exif || always_turns) orientation_ = read();
  }

  void begin(const ImageInfo& info) override {
    check_limits(info);
    if (info.depth == 0) throw BadImage(ProblemKind::unsupported, "a video cannot be a mask");
    reserve(info.width * info.height * std::min<uint64_t>(info.depth, UINT32_MAX));
    info_ = info;
    for (size_t z = 0; z < info.depth; ++z)
      mask_.emplace_back(Span{0, info.width}, Span{0, info.height}, 1, SampleType::uint8);
  }

  void consume(const PixelBlock& block) override {
    poll();
    with_sample_type(info_.type, [&]<class T>(T) {
      for (size_t y = 0; y < block.height; ++y) {
        const auto* const row = reinterpret_cast<const T*>(block.data + y * block.stride_bytes);
        uint8_t* const marks = mask_.at(block.z).at(block.x, block.y + y * block.y_step);
        for (size_t x = 0; x < block.width; ++x) marks[x * block.x_step] = is_set(row + x * info_.samples) ? 1 : 0;
      }
    });
    pixels_seen_ += block.width * block.height;
  }

  void in_parts(size_t count, const std::function<void(size_t, PixelSink&)>& decode_part) override {
    for (size_t part = 0; part < count; ++part) decode_part(part, *this);
  }

  void reserve(uint64_t bytes) override { host_.reserve(bytes); }
  void poll() override { host_.poll(); }
  bool takes_planes() const override { return false; }
  void note(Note /*note*/) override {}

  DecodedMask finish() {
    if (mask_.empty() || pixels_seen_ != info_.width * info_.height * info_.depth)
      throw BadImage(ProblemKind::corrupt, "it has fewer pixels than its width and height need");
    for (Raster& slice : mask_) slice = upright(std::move(slice), orientation_);
    return {std::move(mask_), has_ignored_};
  }

 private:
  template <class T>
  bool is_set(const T* pixel) {
    const size_t channels = info_.samples - (info_.alpha ? 1 : 0);
    for (size_t i = 0; i < channels; ++i) {
      const auto stored = static_cast<double>(pixel[i]);
      const bool scales = info_.rescale && !info_.rescale->is_identity();
      const double label = scales ? rescaled_label(stored, *info_.rescale, info_.type) : stored;
      const double value = info_.levels != nullptr ? info_.levels->at(static_cast<size_t>(stored)) : label;
      if (channels == 1 && label == rule_.ignored) {
        has_ignored_ = true;
        return false;
      }
      if (value > 0 || (value < 0 && rule_.takes_negative)) return true;
    }
    return false;
  }

  const MaskRule& rule_;
  PixelSink& host_;
  Orientation orientation_;
  ImageInfo info_;
  Mask mask_;
  uint64_t pixels_seen_ = 0;
  bool has_ignored_ = false;
};

}  // namespace

double rescaled_label(double stored, Rescale rescale, SampleType type) {
  const double value = stored * rescale.slope + rescale.intercept;
  const bool is_integer = with_sample_type(type, []<class T>(T) { return std::is_integral_v<T>; });
  const bool is_near = is_integer && std::abs(value - std::round(value)) <= std::abs(rescale.slope) * 0.51;
  return is_near ? std::round(value) : value;
}

DecodedMask decode_mask(Unit& unit, const MaskRule& rule, PixelSink& host) {
  MaskSink sink(rule, host);
  unit.decode(sink);
  return sink.finish();
}

}  // namespace pixstat::inline accumulate
