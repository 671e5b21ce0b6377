#pragma once

#include <algorithm>

#include "core/base/path.hpp"
#include "core/formats/reader.hpp"
#include "core/fs/byte_source.hpp"

namespace pixstat::inline fs {
class StoredFile;
class StoredFolder;
}  // namespace pixstat::inline fs

namespace pixstat::inline formats {

/// How much of a file's start is looked at to tell its format.
inline constexpr size_t sniff_bytes = 1024;

/// A sidecar or a data file, with its path from the image's folder.
struct Companion {
  std::string name;
  std::shared_ptr<StoredFile> file;
};

/// What a dataset says of an image's file. A decoder learns nothing else of the files around it.
struct Surroundings {
  StoredFile* stored = nullptr;
  /// Null for the defaults.
  const ReadOptions* options = nullptr;
  std::vector<Companion> companions;
  /// Whether a volume's fourth axis holds channels. It may be empty, and may throw Error.
  std::function<bool()> has_modalities;
  /// Its place in the dataset says so.
  bool may_be_labels = false;
  /// Learns that the file is decoded by only one of its likely readings. It may be empty.
  std::function<void(AmbiguousInput)> on_doubt;
};

/// What a decoder gets: a file's bytes, the options, and the file's companions.
class ImageFile final : public ByteSource {
 public:
  /// All three must outlive it.
  explicit ImageFile(const ByteSource& content, std::string_view name = "", const Surroundings* around = nullptr)
      : content_(content), name_(name), around_(around) {}

  uint64_t size() const override { return content_.size(); }
  size_t read_at(uint64_t offset, MutableBytes into) const override { return content_.read_at(offset, into); }
  Bytes bytes() const override { return content_.bytes(); }
  bool seeks_quickly() const override { return content_.seeks_quickly(); }

  /// The file's name, which may be empty.
  std::string_view name() const { return name_; }
  const ReadOptions& options() const;
  bool has_modalities() const { return around_ != nullptr && around_->has_modalities && around_->has_modalities(); }
  bool may_be_labels() const { return around_ != nullptr && around_->may_be_labels; }
  /// The scan asks this if the file counts.
  void doubt(AmbiguousInput question) const;

  /// The sidecars that it has or, for a detached header, its data file.
  std::span<const Companion> companions() const;
  /// Throws BadImage.
  static SharedBytes open(const Companion& companion);
  /// Makes a companion that affects the result part of the unit's fingerprint.
  void depends_on(const ByteSource& companion) const;
  Fingerprint fingerprint_of_companions() const { return companions_; }

 private:
  const ByteSource& content_;
  std::string_view name_;
  const Surroundings* around_;
  mutable Fingerprint companions_;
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
  /// `path` is the file's in the document, without a compression's ending. A format without `matches` returns null,
  /// having read nothing, for content that is not its own.
  std::unique_ptr<Reader> (*open)(Stream& stream, std::string_view path, const ReadOptions& options) = nullptr;

  /// For an image, whose file is one unit. It throws BadImage, perhaps after some pixels. Several threads may call it.
  void (*decode)(const ImageFile& file, PixelSink& sink) = nullptr;
  /// For a format with detached headers: see `data_names_of`. It throws BadImage.
  std::vector<std::string> (*data_names)(const ByteSource& header, std::string_view name) = nullptr;
  /// For one whose data file may have any ending: see `data_bytes_of`. It throws BadImage.
  std::optional<uint64_t> (*data_bytes)(const ByteSource& header) = nullptr;
  /// This function does not throw BadImage.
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

  /// For names that a container shares with other things, such as a.mat. Only its content makes such a file one.
  bool (*shares_name)(std::string_view name, const ReadOptions& options) = nullptr;
  /// The container's members are files with paths of their own, for globs to match.
  bool is_archive = false;
  /// In a folder of ordinary images, it is their copy or their labels, and is skipped.
  bool is_array = false;
  /// Its reader applies the conditions of --where, and refuses those that it cannot.
  bool takes_conditions = false;

  /// For a container that is a folder: "a b", the names of the files that show it to be one.
  std::string_view markers;
  /// What such a folder's name usually ends with.
  std::string_view folder_extension;
  /// Whether a file of this name may belong to such a folder, so that it must wait where files go by in a stream.
  bool (*is_part)(std::string_view name) = nullptr;
  std::unique_ptr<Reader> (*open_folder)(const std::shared_ptr<const StoredFolder>& folder, std::string_view path,
                                         const ReadOptions& options) = nullptr;

  /// For a format that a helper program reads: its `helper_id`, so that the cache does not outlive an update.
  std::string (*reader_id)() = nullptr;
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
