#include "core/formats/image_file.hpp"

#include <array>

#include "core/base/limits.hpp"
#include "core/base/path.hpp"
#include "core/base/temporary_file.hpp"
#include "core/formats/registry.hpp"
#include "core/fs/random_access.hpp"
#include "core/fs/stored_file.hpp"

namespace pixstat::inline formats {
namespace {

/// Up to this size a file is read at once, into a buffer that its thread keeps.
constexpr uint64_t small_file_bytes = uint64_t{16} << 20;
constexpr size_t probed_header_bytes = size_t{1} << 20;
/// A member up to this size is read to its end even if it is not an image, so that its checksum is verified.
constexpr uint64_t max_verified_bytes = uint64_t{64} << 20;

class Head {
 public:
  explicit Head(const ByteSource& file) : size_(file.read_at(0, bytes_)) {}
  Bytes bytes() const { return Bytes(bytes_).first(size_); }

 private:
  std::array<uint8_t, sniff_bytes> bytes_{};
  size_t size_;
};

/// Ends a decoder as soon as it has read the header.
class HeaderSink final : public PixelSink {
 public:
  struct HeaderIsRead {};

  void begin(const ImageInfo& info) override {
    check_limits(info);
    throw HeaderIsRead();
  }
  void reserve(uint64_t /*bytes*/) override { throw HeaderIsRead(); }
  void consume(const PixelBlock& /*block*/) override {}
  bool takes_planes() const override { return false; }
  void in_parts(size_t /*count*/, const std::function<void(size_t, PixelSink&)>& /*decode_part*/) override {}
  void note(Note /*note*/) override {}
};

/// Throws if the start of a large file shows that its image is past the limits, so that the rest need not be read.
void check_header(const Format& format, Bytes start) try {
  if (format.seeks || format.decode == nullptr) return;
  const MemorySource source(start);
  HeaderSink sink;
  format.decode(ImageFile(source), sink);
} catch (const HeaderSink::HeaderIsRead&) {
} catch (const BadImage& error) {
  if (error.kind() == ProblemKind::too_large) throw;
}

Fingerprint fingerprint_in_pieces(const ByteSource& file, const std::function<void()>& poll) {
  Hasher hasher;
  Buffer piece(size_t{256} << 10);
  for (uint64_t offset = 0; offset < file.size(); offset += piece.size()) {
    poll();
    hasher.add(piece.bytes().first(file.read_at(offset, piece.writable())));
  }
  return hasher.finish();
}

SharedBytes of_stated_size(SharedBytes read, const MemberFile& member) {
  if (member.size && read->size() != *member.size)
    throw BrokenContainer("has a member whose size differs from what the archive says");
  return read;
}

/// A large image from an upload, a pipe or a compressed file then takes what it would take on disk. Null if it is
/// to be held in memory.
SharedBytes spooled_if_large(Stream& stream, const Format& format) {
  if (format.is_video || stream.whole_file()) return random_access(stream);
  if (stream.peek(small_file_bytes).size() < small_file_bytes || !has_temporary_folder()) return nullptr;
  return spool(stream, format.seeks ? UINT64_MAX : limits::file_bytes + 1);
}

class ImageUnit final : public Unit {
 public:
  ImageUnit(SharedBytes file, std::string_view path, const Surroundings* around)
      : file_(std::move(file)), name_(name_in(path)), around_(around) {}

  size_t held_bytes() const override { return file_->bytes().size(); }

  Fingerprint decode(UnitSink& sink) override {
    const uint64_t size = file_->size();
    if (held_bytes() == size) return decode_bytes(file_->bytes(), sink);
    thread_local Buffer kept;
    if (size <= small_file_bytes) return read_and_decode(kept, sink);

    const Format& format = format_of(Head(*file_).bytes());
    if (format.is_video && !file_->seeks_quickly() && around_ != nullptr)
      file_ = spool(*around_->stored->open_stream([&](uint64_t /*bytes*/) { sink.poll(); }), size);
    if (format.seeks && file_->seeks_quickly()) return decode_in_place(format, sink);
    if (size > limits::file_bytes) throw too_many_bytes("a file", limits::file_bytes);
    Buffer large(probed_header_bytes);
    check_header(format, large.bytes().first(file_->read_at(0, large.writable())));
    sink.hold(size);
    return read_and_decode(large, sink);
  }

 private:
  const Format& format_of(Bytes head) const {
    const Format* const format = sniff(head);
    if (format == nullptr || format->decode == nullptr) throw why_undecodable(head, name_);
    return *format;
  }

  /// Returns the fingerprint of the companions that were used.
  Fingerprint run_decoder(const Format& format, const ByteSource& content, UnitSink& sink) const {
    const ImageFile file(content, name_, around_);
    if (format.orientation != nullptr) sink.orient([&] { return format.orientation(file); }, format.always_turns);
    format.decode(file, sink);
    return file.fingerprint_of_companions();
  }

  Fingerprint read_and_decode(Buffer& buffer, UnitSink& sink) const {
    buffer.resize(file_->size());
    return decode_bytes(buffer.bytes().first(file_->read_at(0, buffer.writable())), sink);
  }

  Fingerprint decode_bytes(Bytes bytes, UnitSink& sink) const {
    const Format& format = format_of(bytes);
    Fingerprint fingerprint = Fingerprint::of(bytes);
    fingerprint += run_decoder(format, MemorySource(bytes), sink);
    return fingerprint;
  }

  Fingerprint decode_in_place(const Format& format, UnitSink& sink) const {
    Fingerprint own;
    Fingerprint companions;
    sink.decode_and_hash([&] { companions = run_decoder(format, *file_, sink); },
                         [&](const std::function<void()>& poll) { own = fingerprint_in_pieces(*file_, poll); });
    own += companions;
    return own;
  }

  SharedBytes file_;
  std::string name_;
  const Surroundings* around_;
};

}  // namespace

const ReadOptions& ImageFile::options() const {
  static const ReadOptions defaults;
  return around_ != nullptr && around_->options != nullptr ? *around_->options : defaults;
}

void ImageFile::doubt(AmbiguousInput question) const {
  if (around_ != nullptr && around_->on_doubt) around_->on_doubt(std::move(question));
}

std::span<const Companion> ImageFile::companions() const {
  return around_ != nullptr ? around_->companions : std::span<const Companion>();
}

SharedBytes ImageFile::open(const Companion& companion) try {
  SharedBytes bytes = companion.file->open([](uint64_t /*bytes*/) {});
  if (!bytes) throw BadImage(ProblemKind::unreadable, companion.name + " is not a regular file");
  return bytes;
} catch (const std::system_error& error) {
  if (!is_about_the_file(error.code())) throw;
  throw BadImage(ProblemKind::unreadable, companion.name + ": " + error.code().message());
}

void ImageFile::depends_on(const ByteSource& companion) const {
  companions_ += fingerprint_in_pieces(companion, [] {});
}

std::unique_ptr<Unit> image_unit(SharedBytes file, std::string_view path, const Surroundings* around) {
  return std::make_unique<ImageUnit>(std::move(file), path, around);
}

bool holds_image(const ByteSource& file) {
  const Head head(file);
  const Format* const format = sniff(head.bytes());
  return format != nullptr && !format->is_video &&
         (format->lacks_image == nullptr || !format->lacks_image(head.bytes()));
}

uint64_t useful_bytes(const ByteSource& file) {
  const Head head(file);
  return is_decodable(head.bytes()) ? file.size() : head.bytes().size();
}

SharedBytes read_member(const MemberFile& member, bool wants_all) {
  Stream& stream = *member.stream;
  if (const Bytes head = stream.peek(sniff_bytes); !wants_all && !is_decodable(head)) {
    auto start = std::make_shared<MemorySource>(Buffer(head));
    if (member.size && *member.size <= max_verified_bytes) stream.drain();
    return start;
  }
  const Format* const format = sniff(stream.peek(sniff_bytes));
  if (format != nullptr && member.size.value_or(UINT64_MAX) > small_file_bytes) {
    check_header(*format, stream.peek(probed_header_bytes));
    const SharedBytes file = format->is_video || member.is_whole ? spooled_if_large(stream, *format) : nullptr;
    if (file) return of_stated_size(file, member);
  }
  if (member.size.value_or(0) > limits::file_bytes) throw too_many_bytes("a file", limits::file_bytes);
  // One byte more than it should have takes the reading to the end, and to the checksum.
  Buffer bytes = stream.read_up_to(member.size.value_or(limits::file_bytes) + 1);
  if (bytes.size() > limits::file_bytes) throw too_many_bytes("a file", limits::file_bytes);
  return of_stated_size(std::make_shared<MemorySource>(std::move(bytes)), member);
}

}  // namespace pixstat::inline formats
