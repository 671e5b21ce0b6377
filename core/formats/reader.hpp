#pragma once

#include <algorithm>
#include <memory>
#include <variant>

#include "core/base/ambiguous_input.hpp"
#include "core/base/error.hpp"
#include "core/base/run.hpp"
#include "core/fs/stream.hpp"
#include "core/image/unit.hpp"

namespace pixstat::inline base {
struct UnitFacts;
}

namespace pixstat::inline formats {

/// The options that say how a file is read.
struct ReadOptions {
  std::vector<std::string> keys;
  bool channels_first = false;
  std::string axes;
  std::vector<uint64_t> shape;
  bool stored = false;
  /// Arrays of labels are to be read too, whatever `keys` says.
  bool wants_labels = false;
  /// This replaces a file's own nodata value. NaN switches a file's own mask off too.
  std::optional<double> nodata;
  /// How many frames of a clip to take. 0 is all.
  uint64_t frames = 0;
  /// As in Options.
  std::vector<std::string> where;
  std::string group_column;
  /// This pass is only for the labels, whatever they are called.
  bool seeks_labels = false;

  /// Whether --key names this array, column or feature.
  bool names(std::string_view key) const { return std::ranges::count(keys, key) > 0; }
};

/// An image that is left out.
struct Failed {
  ProblemKind kind;
  std::string message;
  std::optional<Note> note;

  static auto fields(auto& self) { return std::tie(self.kind, self.message, self.note); }
};

/// A file that is not an image and never claimed to be.
struct Skipped {
  /// Such as ".txt file", for when a scan finds nothing else. Empty if it is not a file, and only brings a note.
  std::string what;
  std::optional<Note> note;
  /// For the note's warning, if that depends on the file.
  std::vector<Advice> advice;
};

Skipped skipped_file(std::string_view path);
inline Skipped skipped_transform_cache() {
  return {"cached transform"};
}

inline constexpr std::string_view skipped_array = "array";
/// An array in the same folder as ordinary images is their copy or their label.
Skipped array_beside_images(std::string_view path);

/// Why there is nothing to decode.
using Unread = std::variant<Skipped, Failed, AmbiguousInput>;

/// Gives the bytes of a file in an archive, on any thread and at any time. Throws BrokenContainer.
using MemberLoader = std::function<std::shared_ptr<const ByteSource>()>;

/// A file in an archive. Its stream is valid until the reader is asked for the next entry.
struct MemberFile {
  Stream* stream;
  std::optional<uint64_t> size;
  /// Instead of reading the stream, leaves the reading and inflating to a worker. Either function may be empty.
  std::function<MemberLoader()> defer;
  /// The file turned out to be no container, and this one member is all of it.
  bool is_whole = false;
};

/// A hard or symbolic link in an archive, to the member of this name.
struct MemberLink {
  std::string target;
};

/// A row that holds no image, but the path of one.
struct NamedFile {
  std::string path;
  /// Pillow's name for the mode that the image is to be converted to, or empty.
  std::string mode;
};

struct Entry {
  /// Empty where the file holds nothing else.
  std::string name;
  std::variant<Unread, std::unique_ptr<Unit>, MemberFile, MemberLink, NamedFile> content;
  /// Units that are cheap to read together have one number, and go to one shard. Without it, each is a piece of its
  /// own.
  std::optional<uint64_t> piece;
  /// May be null.
  std::shared_ptr<const UnitFacts> facts;
};

/// A member of an archive in a run, which has no stream.
Entry deferred_member(std::string name, MemberLoader loader);
BrokenContainer damaged_member(std::string_view name, std::string_view why);

/// What a scan needs of a file whose pieces can be read apart, as a table's row groups can.
struct Demand {
  /// Whether the piece of this number is to be listed.
  std::function<bool(uint64_t)> lists;
  /// Whether the entry of this name and these facts will be decoded. If not, any Failed can stand in for it. Empty if
  /// all will be.
  std::function<bool(const Entry&)> decodes;
};

/// Lists what is in a file, on one thread. Workers then decode the units side by side, so listing should do little
/// work.
class Reader {
 public:
  virtual ~Reader() = default;

  /// None at the end. Throws BrokenContainer where it cannot know what is missing.
  virtual std::optional<Entry> next() = 0;
  /// An archive asks this about each member that it could add to a run, in order, and adds it if the answer is yes.
  using TakesMember = std::function<bool(std::string_view name)>;
  /// As a Feed's. It only saves time, where there are many small units that can be read by range.
  virtual std::optional<Run<Entry>> next_run(size_t /*wanted*/, const TakesMember& /*takes*/) { return std::nullopt; }
  /// Comes before `next`, and only saves work: a reader may take no heed.
  virtual void narrow(const Demand& /*demand*/) {}

  /// That of its Format. The registry sets it.
  bool takes_conditions = false;
};

/// A reader that gives this one entry.
std::unique_ptr<Reader> only(Entry entry);

}  // namespace pixstat::inline formats
