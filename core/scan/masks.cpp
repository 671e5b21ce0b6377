#include "core/scan/masks.hpp"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>

#include "core/base/limits.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/formats/registry.hpp"

namespace pixstat {
namespace {

namespace fs = std::filesystem;

/// Listings of earlier folders are kept, since an archive may go back and forth between them.
constexpr size_t max_listed_names = 200'000;

class MaskSink final : public PixelSink {
 public:
  explicit MaskSink(PixelSink& image) : image_(image) {}

  void begin(const ImageInfo& info) override {
    check_limits(info);
    reserve(info.width * info.height);
    info_ = info;
    mask_.emplace(Span{0, info.width}, Span{0, info.height}, 1, SampleType::uint8);
  }

  void consume(const PixelBlock& block) override {
    poll();
    with_sample_type(info_.type, [&]<class T>(T) {
      for (size_t y = 0; y < block.height; ++y) {
        const auto* const row = reinterpret_cast<const T*>(block.data + y * block.stride_bytes);
        uint8_t* const marks = mask_->at(block.x, block.y + y * block.y_step);
        for (size_t x = 0; x < block.width; ++x) marks[x * block.x_step] = is_set(row + x * info_.samples) ? 1 : 0;
      }
    });
    pixels_seen_ += block.width * block.height;
  }

  void in_parts(size_t count, const std::function<void(size_t, PixelSink&)>& decode_part) override {
    for (size_t part = 0; part < count; ++part) decode_part(part, *this);
  }
  void reserve(uint64_t bytes) override { image_.reserve(bytes); }
  void poll() override { image_.poll(); }
  bool takes_planes() const override { return false; }
  void note(Note /*note*/) override {}

  Raster finish() {
    if (!mask_ || pixels_seen_ != info_.width * info_.height)
      throw BadImage(ProblemKind::corrupt, "its pixels do not fill its size");
    return std::move(*mask_);
  }

 private:
  /// A palette's index is taken as it is, and alpha is not looked at.
  template <class T>
  bool is_set(const T* pixel) const {
    for (size_t i = 0; i < info_.samples - (info_.alpha ? 1 : 0); ++i) {
      const auto value = static_cast<double>(pixel[i]);
      if (info_.levels != nullptr ? info_.levels->at(static_cast<size_t>(value)) != 0 : std::abs(value) > 0)
        return true;
    }
    return false;
  }

  PixelSink& image_;
  ImageInfo info_;
  std::optional<Raster> mask_;
  uint64_t pixels_seen_ = 0;
};

Raster decode_mask(const File& file, const std::string& path, bool heeds_exif, PixelSink& image) {
  const File::Status status = file.status();
  if (!status.regular) throw BadImage(ProblemKind::unreadable, "it is no regular file");
  image.reserve(status.size);
  Buffer buffer(status.size);
  const MemorySource encoded(buffer.bytes().first(file.read_at(0, buffer.writable())));
  const Format* const format = decodable_format(encoded.bytes());
  if (format == nullptr) throw why_undecodable(encoded.bytes(), path);
  MaskSink sink(image);
  format->decode(encoded, sink);
  return upright(sink.finish(), heeds_exif || format->always_turns ? format->orientation(encoded) : Orientation());
}

}  // namespace

Masks::Masks(Source folder, const Reading& reading, bool heeds_exif)
    : folder_(std::move(folder)), reading_(reading), heeds_exif_(heeds_exif) {
  reading.fence.check(folder_.location, folder_.label);
  if (!is_folder(folder_)) {
    throw Error(Failure::not_found, fmt::format("{} is no folder, so it holds no masks", printable(folder_.label)));
  }
}

Masks::Listing Masks::list(const std::string& folder) const {
  const std::string location = join_path(folder_.location, folder);
  reading_.fence.check(location, join_path(folder_.label, folder));
  Listing listing;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(location, error)) {
    const std::string name = entry.path().filename();
    if (reading_.is_image_name(name)) listing.emplace(without_extension(name), name);
  }
  if (error && !is_about_the_file(error)) throw cannot_read(join_path(folder_.label, folder), error);
  return listing;
}

std::string Masks::name_for(std::string_view image) {
  // It could lead back to the image itself.
  if (image.starts_with("../"))
    throw BadImage(ProblemKind::unreadable, "it has no mask, since its path leaves the source");
  const std::string folder(folder_of(image));
  const std::lock_guard lock(mutex_);
  if (!listings_.contains(folder)) {
    if (listed_names_ > max_listed_names) {
      listings_.clear();
      listed_names_ = 0;
    }
    listed_names_ += 1 + listings_.emplace(folder, list(folder)).first->second.size();
  }
  const auto [first, end] = listings_.at(folder).equal_range(without_extension(name_in(image)));
  const std::string wanted = fmt::format("{}.*", without_extension(image));
  if (first == end) throw BadImage(ProblemKind::unreadable, "it has no mask " + wanted);
  if (std::next(first) != end) throw BadImage(ProblemKind::mismatch, "it has several masks " + wanted);
  return join_path(folder, first->second);
}

Raster Masks::load(std::string_view image, PixelSink& sink) {
  const std::string path = name_for(image);
  try {
    const File file = File::open(join_path(folder_.location, path));
    reading_.fence.check(file, join_path(folder_.label, path));
    return decode_mask(file, path, heeds_exif_, sink);
  } catch (const BadImage& error) {
    throw BadImage(error.kind(), fmt::format("its mask {}: {}", path, error.what()));
  } catch (const std::system_error& error) {
    reading_.fence.check(join_path(folder_.location, path), join_path(folder_.label, path));
    if (!is_about_the_file(error.code())) throw cannot_read(join_path(folder_.label, path), error.code());
    throw BadImage(ProblemKind::unreadable, fmt::format("its mask {}: {}", path, error.code().message()));
  }
}

}  // namespace pixstat
