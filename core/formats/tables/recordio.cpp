// MXNet's RecordIO. A record is one or more parts: a signature, a flag and a length, and bytes that are padded to four.
// A record that holds the signature is cut into parts there, and is stored without it.
#include <fmt/format.h>

#include "core/formats/format.hpp"
#include "core/formats/image_file.hpp"

namespace pixstat::inline formats {
namespace {

constexpr std::string_view recordio_signature = "\x0A\x23\xD7\xCE";
constexpr unsigned part_length_bits = 29;
/// MXNet's own limit.
constexpr uint64_t max_recordio_bytes = (uint64_t{1} << part_length_bits) - 1;

enum class RecordPart : uint8_t { whole, first, middle, last };

/// A record begins with the number of its labels, a single label and two ids. Those labels follow, as floats.
Entry image_in_record(std::string name, Bytes record) {
  constexpr size_t image_header_bytes = 24;
  /// No image is as short.
  constexpr size_t max_filler_bytes = 8;
  const uint64_t labels = record.size() >= image_header_bytes ? load_little_endian<uint32_t>(record.data()) : 0;
  // An image file's first bytes make far too many labels, so one that has no header is taken whole.
  if (const uint64_t start = image_header_bytes + labels * sizeof(float); start <= record.size()) {
    record = record.subspan(start);
    // InsightFace lists the ranges of its images and identities so.
    if (labels > 0 && record.size() <= max_filler_bytes) return {std::move(name), Skipped{"record of labels"}};
  }
  return {std::move(name), image_unit(std::make_shared<MemorySource>(Buffer(record)), "")};
}

class RecordIo final : public Reader {
 public:
  explicit RecordIo(Stream& stream) : stream_(stream) {}

  std::optional<Entry> next() override {
    if (stream_.peek(1).empty()) return std::nullopt;
    record_.resize(0);
    for (bool is_first = true; append_part(is_first); is_first = false) record_.append(as_bytes(recordio_signature));
    return image_in_record(std::to_string(index_++), record_.bytes());
  }

 private:
  BrokenContainer broken(std::string_view how) const {
    return BrokenContainer{fmt::format("{} in record {}", how, index_)};
  }

  Buffer read(uint64_t size) {
    Buffer bytes = stream_.read_up_to(size);
    if (bytes.size() < size) throw broken("is cut short");
    return bytes;
  }

  /// Returns whether another part follows.
  bool append_part(bool is_first) {
    using enum RecordPart;
    const Buffer header = read(8);
    const auto word = load_little_endian<uint32_t>(&header.bytes()[4]);
    const auto part = static_cast<RecordPart>(word >> part_length_bits);
    const uint64_t length = word & max_recordio_bytes;
    if (!has_at(header.bytes(), 0, recordio_signature)) throw broken("lacks the signature");
    if (part > last || is_first != (part == whole || part == first)) throw broken("has parts in a wrong order");
    if (record_.size() + length > max_recordio_bytes) throw broken("has more than 512 MiB");
    record_.append(read((length + 3) / 4 * 4).bytes().first(length));
    return part == first || part == middle;
  }

  Stream& stream_;
  uint64_t index_ = 0;
  Buffer record_;
};

std::unique_ptr<Reader> open_recordio(Stream& stream, std::string_view /*path*/, const ReadOptions& /*options*/) {
  return std::make_unique<RecordIo>(stream);
}

}  // namespace

extern const Format recordio_format{
    .name = "RecordIO file",
    .extensions = ".rec .recordio",
    .matches = [](Bytes head, std::string_view) { return has_at(head, 0, recordio_signature); },
    .open = open_recordio};

}  // namespace pixstat::inline formats
