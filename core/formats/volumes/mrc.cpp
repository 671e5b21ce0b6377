// MRC and CCP4 maps, from electron microscopy: a header of 256 words, an extended header, and sections without gaps.
#include <fmt/format.h>

#include <array>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/formats/format.hpp"
#include "core/formats/volumes/raw_volume.hpp"

namespace pixstat::inline formats {
namespace {

constexpr size_t mrc_header_bytes = 1024;
constexpr std::string_view mrc_stack_extension = ".mrcs";

class MrcHeader {
 public:
  explicit MrcHeader(Bytes head) : size_(std::min(head.size(), mrc_header_bytes)) {
    std::copy_n(head.begin(), size_, bytes_.begin());
    // The machine stamp is often wrong or missing, so it comes after the small numbers that show the order.
    big_endian_ = bytes_[stamp_at] == 0x11;
    for (const size_t at : {axes_at, mode_at}) {
      if (load_little_endian<uint32_t>(&bytes_.at(at)) != 0) big_endian_ = bytes_.at(at) == 0;
    }
  }

  bool is_valid() const {
    if (size_ < stamp_at || word(mode_at) > UINT8_MAX) return false;
    // Files from before 2000, and from some microscopes, have no signature.
    constexpr auto right_angle = std::bit_cast<uint32_t>(90.0F);
    return has_at(bytes_, signature_at, "MAP") ||
           (std::ranges::is_permutation(words(axes_at), std::array{1U, 2U, 3U}) &&
            words(angles_at) == std::array{right_angle, right_angle, right_angle});
  }

  /// Columns, rows and sections.
  RawVolume volume(const std::string& axes = "") const {
    if (size_ < mrc_header_bytes) throw BadImage(ProblemKind::truncated, "the file ends inside its header");
    const auto [columns, rows, sections] = words(0);
    if (std::max({columns, rows, sections, word(extension_at)}) > INT32_MAX)
      throw BadImage(ProblemKind::corrupt, "its header declares a negative size");
    RawVolume volume{.sizes = {columns, rows, sections}, .letters = "WHZ", .is_color = word(mode_at) == 16};
    volume.name_axes({axes.rbegin(), axes.rend()});  // mrcfile's arrays have the fastest axis last.
    if (volume.is_color) volume.interleave(3);
    volume.storage = {.type = {sample_type(), big_endian_}, .skip = mrc_header_bytes + word(extension_at)};
    return volume;
  }

 private:
  static constexpr size_t mode_at = 12;
  static constexpr size_t angles_at = 52;
  static constexpr size_t axes_at = 64;
  static constexpr size_t extension_at = 92;
  static constexpr size_t imod_at = 152;
  static constexpr size_t signature_at = 208;
  static constexpr size_t stamp_at = 212;

  uint32_t word(size_t at) const {
    return big_endian_ ? load_big_endian<uint32_t>(&bytes_.at(at)) : load_little_endian<uint32_t>(&bytes_.at(at));
  }

  std::array<uint32_t, 3> words(size_t at) const { return {word(at), word(at + 4), word(at + 8)}; }

  /// IMOD's stamp is followed by flags, the first of which says that bytes are signed.
  bool has_unsigned_bytes() const { return word(imod_at) == 0x444F4D49 && word(imod_at + 4) % 2 == 0; }

  SampleType sample_type() const {
    using enum SampleType;
    const std::array<std::pair<uint32_t, SampleType>, 6> modes{
        {{0, has_unsigned_bytes() ? uint8 : int8}, {1, int16}, {2, float32}, {6, uint16}, {12, float16}, {16, uint8}}};
    for (const auto& [mode, type] : modes) {
      if (mode == word(mode_at)) return type;
    }
    throw BadImage(
        ProblemKind::unsupported,
        fmt::format("its mode {} (complex numbers, 4-bit samples or an unknown type) is not supported", word(mode_at)));
  }

  std::array<uint8_t, mrc_header_bytes> bytes_{};
  size_t size_;
  bool big_endian_ = false;
};

void decode_mrc(const ImageFile& file, PixelSink& sink) {
  std::array<uint8_t, mrc_header_bytes> head{};
  decode_raw_volume(MrcHeader(Bytes(head).first(file.read_at(0, head))).volume(file.options().axes), file, sink);
}

class MrcSection final : public Unit {
 public:
  MrcSection(RawVolume layout, Buffer samples) : layout_(std::move(layout)), samples_(std::move(samples)) {}

  size_t held_bytes() const override { return samples_.size(); }
  Fingerprint decode(UnitSink& sink) override {
    decode_raw_volume(layout_, samples_, sink);
    return Fingerprint::of(samples_.bytes());
  }

 private:
  RawVolume layout_;
  MemorySource samples_;
};

/// Gives each section as an image, such as a particle.
class MrcStack final : public Reader {
 public:
  explicit MrcStack(Stream& stream)
      : stream_(stream),
        section_(MrcHeader(stream.peek(mrc_header_bytes)).volume()),
        count_(std::exchange(section_.sizes.back(), 1)),
        section_bytes_(product_of(Shape{product_of(section_.sizes), section_.storage.type.bytes()})) {
    if (count_ == 0 || section_bytes_ == 0) throw BadImage(ProblemKind::corrupt, "its header declares no pixels");
    if (section_bytes_ > limits::file_bytes) throw too_many_bytes("an image", limits::file_bytes);
    for (uint64_t rest = std::exchange(section_.storage.skip, 0); rest > 0;)
      rest -= read(std::min(rest, uint64_t{1} << 20)).size();
  }

  std::optional<Entry> next() override {
    if (next_ < count_)
      return Entry{std::to_string(next_++), std::make_unique<MrcSection>(section_, read(section_bytes_))};
    stream_.drain();
    return std::nullopt;
  }

 private:
  Buffer read(uint64_t size) {
    Buffer bytes = stream_.read_up_to(size);
    if (bytes.size() == size) return bytes;
    throw BrokenContainer(
        fmt::format("is cut short: it does not have the {} that its header declares", count_of(count_, "image")));
  }

  Stream& stream_;
  RawVolume section_;
  uint64_t count_;
  uint64_t section_bytes_;
  uint64_t next_ = 0;
};

/// The name decides, since many programs give volumes the space group 0 too, which should mark a stack.
bool is_mrc_stack(Bytes head, std::string_view name) {
  return has_extension(name, mrc_stack_extension) && MrcHeader(head).is_valid();
}

std::unique_ptr<Reader> open_mrc_stack(Stream& stream, std::string_view /*path*/, const ReadOptions& /*options*/) try {
  if (stream.peek(mrc_header_bytes).size() < mrc_header_bytes) throw BrokenContainer("is cut short in its header");
  return std::make_unique<MrcStack>(stream);
} catch (const BadImage& error) {
  return only({"", Failed{error.kind(), error.what()}});
}

}  // namespace

extern const Format mrc_format{.name = "MRC",
                               .extensions = ".mrc .ccp4",
                               .matches = [](Bytes head, std::string_view) { return MrcHeader(head).is_valid(); },
                               .decode = decode_mrc,
                               .seeks = true};

extern const Format mrc_stack_format{
    .name = "MRC stack", .extensions = mrc_stack_extension, .matches = is_mrc_stack, .open = open_mrc_stack};

}  // namespace pixstat::inline formats
