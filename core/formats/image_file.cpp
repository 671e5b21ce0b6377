#include "core/formats/image_file.hpp"

#include <array>

#include "core/base/limits.hpp"
#include "core/base/path.hpp"
#include "core/formats/registry.hpp"

namespace pixstat {
namespace {

/// Up to this size a file is read at once, into a buffer that its thread keeps.
constexpr uint64_t small_file_bytes = uint64_t{16} << 20;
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

class ImageUnit final : public Unit {
 public:
  ImageUnit(SharedBytes file, std::string_view path) : file_(std::move(file)), name_(name_in(path)) {}

  size_t held_bytes() const override { return file_->bytes().size(); }

  Fingerprint decode(UnitSink& sink) override {
    const uint64_t size = file_->size();
    if (held_bytes() == size) return decode_bytes(file_->bytes(), sink);
    thread_local Buffer kept;
    if (size <= small_file_bytes) return read_and_decode(kept, sink);

    const Format& format = format_of(Head(*file_).bytes());
    if (format.seeks && file_->seeks_quickly()) return decode_in_place(format, sink);
    if (size > limits::file_bytes) throw too_many_bytes("a file", limits::file_bytes);
    sink.hold(size);
    Buffer large;
    return read_and_decode(large, sink);
  }

 private:
  const Format& format_of(Bytes head) const {
    const Format* const format = sniff(head);
    if (format == nullptr || format->decode == nullptr) throw why_undecodable(head, name_);
    return *format;
  }

  static void run_decoder(const Format& format, const ByteSource& file, UnitSink& sink) {
    if (format.orientation != nullptr) sink.orient([&] { return format.orientation(file); }, format.always_turns);
    format.decode(file, sink);
  }

  Fingerprint read_and_decode(Buffer& buffer, UnitSink& sink) const {
    buffer.resize(file_->size());
    return decode_bytes(buffer.bytes().first(file_->read_at(0, buffer.writable())), sink);
  }

  Fingerprint decode_bytes(Bytes bytes, UnitSink& sink) const {
    const Format& format = format_of(bytes);
    const Fingerprint fingerprint = Fingerprint::of(bytes);
    run_decoder(format, MemorySource(bytes), sink);
    return fingerprint;
  }

  Fingerprint decode_in_place(const Format& format, UnitSink& sink) const {
    Hasher hasher;
    const auto hash = [&](const std::function<void()>& poll) {
      Buffer piece(size_t{256} << 10);
      for (uint64_t offset = 0; offset < file_->size(); offset += piece.size()) {
        poll();
        hasher.add(piece.bytes().first(file_->read_at(offset, piece.writable())));
      }
    };
    sink.decode_and_hash([&] { run_decoder(format, *file_, sink); }, hash);
    return hasher.finish();
  }

  SharedBytes file_;
  std::string name_;
};

}  // namespace

std::unique_ptr<Unit> image_unit(SharedBytes file, std::string_view path) {
  return std::make_unique<ImageUnit>(std::move(file), path);
}

bool holds_image(const ByteSource& file) {
  return sniff(Head(file).bytes()) != nullptr;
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
  if (member.size.value_or(0) > limits::file_bytes) throw too_many_bytes("a file", limits::file_bytes);
  // One byte more than it should have takes the reading to the end, and to the checksum.
  Buffer bytes = stream.read_up_to(member.size.value_or(limits::file_bytes) + 1);
  if (bytes.size() > limits::file_bytes) throw too_many_bytes("a file", limits::file_bytes);
  if (member.size && bytes.size() != *member.size) throw BrokenContainer("has a member of another size than it states");
  return std::make_shared<MemorySource>(std::move(bytes));
}

}  // namespace pixstat
