#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>

#include "core/base/bytes.hpp"
#include "core/base/error.hpp"
#include "core/base/note.hpp"
#include "core/image/pixels.hpp"
#include "core/storage/s3_object.hpp"

namespace pixstat {

class Pipe;

/// A plain file, which a worker is to open.
struct DiskFile {
  std::string location;
  /// A list named it, so it claims to be an image whatever it is called.
  bool listed = false;
};

/// An object in S3 that is no container.
struct RemoteFile {
  S3Object object;
  /// As much of it as was fetched ahead, which may be all or nothing.
  Buffer start;
};

/// An archive, an array file or a pipe that lies in no other, and which a worker is to open.
struct TopContainer {
  std::string location;
  /// Its name in an error message.
  std::string label;
  /// The user named it, so it may be a pipe, and its content alone says what it is.
  bool direct = false;
  /// Where its bytes come from instead of `location`.
  Pipe* pipe = nullptr;
  std::optional<S3Object> object;
};

/// A file from a container: all of it, or only its start where that shows that it cannot be decoded.
struct FileBytes {
  std::shared_ptr<const Buffer> bytes;
  bool claims_image = false;
};

/// One image's bare samples.
struct ArrayImage {
  ImageInfo info;
  Buffer samples;
  bool channels_first = false;
  bool big_endian = false;
};

/// Puts its samples in the machine's byte order, with each pixel's together.
void make_plain(ArrayImage& array);

/// An image that is left out.
struct Rejected {
  ProblemKind kind;
  std::string message;

  static auto fields(auto& self) { return std::tie(self.kind, self.message); }
};

/// A file that is no image and never claimed to be.
struct Skipped {
  /// Such as ".txt file", for when a scan finds nothing else. Empty if it is no file, and only brings a note.
  std::string what;
  std::optional<Note> note;
};

Skipped skipped_file(std::string_view path);

/// An image that --sample does not take.
struct Unsampled {
  uint64_t hash;
};

/// An array that cannot be read without a word from the user. It ends the scan, unless the array is skipped.
struct AmbiguousInput {
  std::string message;
};

/// What a source gives to a worker.
struct Item {
  /// As the document names it.
  std::string path;
  /// Where in `path` the path within the source begins; this may be past its end.
  size_t within_at = 0;
  std::variant<Skipped, DiskFile, RemoteFile, TopContainer, FileBytes, ArrayImage, Rejected, AmbiguousInput, Unsampled>
      content;
  /// For what comes from a .npy or .npz in an archive: how much of `path` names that file.
  size_t numpy_path_length = 0;
  size_t source_index = 0;

  std::string_view within() const { return std::string_view(path).substr(std::min(within_at, path.size())); }
  /// The bytes that it holds.
  size_t weight() const;
};

/// Gives items in a fixed order, to one thread at a time. Throws Error where it cannot go on.
class Feed {
 public:
  virtual ~Feed() = default;
  virtual std::optional<Item> next() = 0;
};

}  // namespace pixstat
