#pragma once

#include <algorithm>

#include "core/base/path.hpp"
#include "core/formats/reader.hpp"
#include "core/fs/byte_source.hpp"

namespace pixstat::inline fs {
class StoredFile;
}

namespace pixstat::inline formats {

/// How much of a file's start is looked at to tell its format.
inline constexpr size_t sniff_bytes = 1024;

/// Where an image's file comes from. What these point to must outlive its unit.
struct ImageOrigin {
  std::string path;
  /// Null where no files lie beside it.
  const StoredFile* stored = nullptr;
  /// Null for the defaults.
  const ReadOptions* options = nullptr;
};

/// What a decoder gets: a file's bytes, the options, and the files beside it.
class ImageFile final : public ByteSource {
 public:
  /// `content` must outlive it.
  explicit ImageFile(const ByteSource& content, ImageOrigin origin = {})
      : content_(content), origin_(std::move(origin)) {}

  uint64_t size() const override { return content_.size(); }
  size_t read_at(uint64_t offset, MutableBytes into) const override { return content_.read_at(offset, into); }
  Bytes bytes() const override { return content_.bytes(); }
  bool seeks_quickly() const override { return content_.seeks_quickly(); }

  /// As the document names it. It may be empty. The cache must know of any use beyond its name.
  const std::string& path() const { return origin_.path; }
  std::string_view name() const { return name_in(origin_.path); }
  const StoredFile* stored() const { return origin_.stored; }
  const ReadOptions& options() const;
  /// The file of this name in the same folder, or null. Archives and the cache know only the names that `sidecars_of`
  /// and `data_names_of` give. Throws BadImage if it cannot be opened.
  SharedBytes sibling(const std::string& name) const;
  /// Makes a sibling that affects the result part of the unit's fingerprint.
  void depends_on(const ByteSource& sibling) const;
  Fingerprint fingerprint_of_siblings() const { return siblings_; }

 private:
  const ByteSource& content_;
  ImageOrigin origin_;
  mutable Fingerprint siblings_;
};

/// One format. Its file defines `NAME_format`, and registry.cpp has a row for it.
struct Format {
  std::string_view name;
  /// ".a .b", in lower case and without a compression's ending. Within a source, a container is opened only if its name
  /// says so, since a .pt or an .xlsx is a zip too. An image's name only makes it an error if the content is not one.
  std::string_view extensions;
  /// For names that an extension does not cover. The name is in lower case, as for `matches`.
  bool (*is_name)(std::string_view name) = nullptr;
  /// `head` is the file's first `sniff_bytes`, or all of a shorter one. For an image, `name` is empty.
  bool (*matches)(Bytes head, std::string_view name) = nullptr;

  /// For a container, which holds any number of units or files. The stream and the options outlive the reader.
  /// `path` is the file's in the document, without a compression's ending.
  std::unique_ptr<Reader> (*open)(Stream& stream, std::string_view path, const ReadOptions& options) = nullptr;

  /// For an image, whose file is one unit. It throws BadImage, perhaps after some pixels. Several threads may call it.
  void (*decode)(const ImageFile& file, PixelSink& sink) = nullptr;
  /// For a format with detached headers: see `data_names_of`. It throws BadImage.
  std::vector<std::string> (*data_names)(const ByteSource& header, std::string_view name) = nullptr;
  /// For one whose data file may have any ending: see `data_bytes_of`. It throws BadImage.
  std::optional<uint64_t> (*data_bytes)(const ByteSource& header) = nullptr;
  /// It does not throw BadImage.
  Orientation (*orientation)(const ByteSource& file) = nullptr;
  /// Pillow turns it without being asked.
  bool always_turns = false;
  /// The decoder reads by offset, so a large file can stay on disk. Otherwise `file.bytes()` is all of the file.
  bool seeks = false;
  /// Within a source, only a file that is named like a video is one, since sound comes in the same containers. A large
  /// one that cannot be read by offset is copied to a temporary file instead of into memory.
  bool is_video = false;
  /// Whether the head already shows that `decode` would throw NoImage. A sample then does not count the file.
  bool (*lacks_image)(Bytes head) = nullptr;

  /// For a format that is only recognised: what to do about it.
  std::string_view hint;
  /// The bytes of a small file of this format, for the matrix test.
  std::string_view example;
};

inline bool has_signature(Bytes head, std::initializer_list<std::string_view> signatures, size_t offset = 0) {
  return std::ranges::any_of(signatures, [&](std::string_view text) { return has_at(head, offset, text); });
}

/// Whether an ISO media file lists one of these among its brands.
bool has_brand(Bytes head, std::initializer_list<std::string_view> brands);

}  // namespace pixstat::inline formats
