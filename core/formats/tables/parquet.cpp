// Tells a Parquet file of images from one of metadata, by the schema in its footer. The file ends in the footer, which
// is in Thrift's compact protocol, its length and "PAR1".
#include <protozero/exception.hpp>
#include <protozero/varint.hpp>

#include "core/base/failed_download.hpp"
#include "core/formats/format.hpp"
#include "core/formats/unsupported.hpp"
#include "core/layout/words.hpp"

namespace pixstat {
namespace {

constexpr size_t max_footer_bytes = size_t{16} << 20;
constexpr size_t trailer_bytes = 8;

/// Knows the types that a schema uses. It throws protozero::exception.
class ThriftCursor {
 public:
  enum Type : uint8_t { stop, yes, no, byte, i16, i32, i64, binary = 8, list, structure = 12 };

  explicit ThriftCursor(std::string_view text) : rest_(text) {}

  std::string_view take(uint64_t size) {
    if (size > rest_.size()) throw protozero::end_of_buffer_exception();
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  uint64_t number() {
    const char* at = rest_.begin();
    const uint64_t value = protozero::decode_varint(&at, rest_.end());
    rest_ = {at, rest_.end()};
    return value;
  }

  /// Moves to a structure's next field, and updates `id`.
  Type field(uint64_t& id) {
    const auto header = static_cast<uint8_t>(take(1)[0]);
    if (header != 0) id = header >= 16 ? id + header / 16U : number() / 2;
    return static_cast<Type>(header % 16);
  }

  uint64_t list_size() {
    const unsigned size = static_cast<uint8_t>(take(1)[0]) / 16U;
    return size == 15 ? number() : size;
  }

  void skip(Type type, int depth = 0) {
    if (type == byte || type == binary) {
      take(type == byte ? 1 : number());
    } else if (type >= i16 && type <= i64) {
      number();
    } else if (type == structure && depth < 8) {
      for (uint64_t id = 0; (type = field(id)) != stop;) skip(type, depth + 1);
    } else if (type != yes && type != no) {
      throw protozero::unknown_pbf_wire_type_exception();
    }
  }

 private:
  std::string_view rest_;
};

/// Reads a SchemaElement. Images are bytes that are not marked as text or a number, or lists with an image's name.
bool is_image_column(ThriftCursor& cursor) {
  enum Field : uint8_t { physical_type = 1, name = 4, converted_type = 6, logical_type = 10 };
  constexpr uint64_t byte_array = 6;
  constexpr uint64_t fixed_byte_array = 7;
  std::optional<uint64_t> physical;
  bool is_marked = false;
  bool has_image_name = false;
  uint64_t id = 0;
  for (ThriftCursor::Type type{}; (type = cursor.field(id)) != ThriftCursor::stop;) {
    is_marked = is_marked || id == converted_type || id == logical_type;
    if (id == physical_type) {
      physical = cursor.number() / 2;
    } else if (id == name) {
      has_image_name = is_one_of(cursor.take(cursor.number()), "image images img pixels pixel_values");
    } else {
      cursor.skip(type);
    }
  }
  return physical ? !is_marked && (*physical == byte_array || *physical == fixed_byte_array) : has_image_name;
}

/// Only a footer that can be read shows that there are no images.
bool is_metadata_table(Bytes tail) try {
  if (tail.size() < trailer_bytes || !as_text(tail).ends_with("PAR1")) return false;
  const size_t size = load_little_endian<uint32_t>(tail.last(trailer_bytes).data()) + trailer_bytes;
  if (size > tail.size()) return false;
  ThriftCursor cursor(as_text(tail.last(size)));
  uint64_t id = 0;
  cursor.skip(cursor.field(id));  // The version.
  if (cursor.field(id) != ThriftCursor::list || id != 2) return false;
  for (uint64_t count = cursor.list_size(); count > 0; --count) {
    if (is_image_column(cursor)) return false;
  }
  return true;
} catch (const protozero::exception&) {
  return false;
}

/// At least the footer, unless that is past the limit.
Buffer read_tail(Stream& stream) {
  if (const uint64_t size = stream.seekable_size().value_or(0); size >= trailer_bytes) {
    stream.seek(size - trailer_bytes);
    const Bytes trailer = stream.peek(trailer_bytes);
    const uint64_t footer = trailer.size() == trailer_bytes ? load_little_endian<uint32_t>(trailer.data()) : 0;
    stream.seek(size - std::min({size, footer + trailer_bytes, max_footer_bytes}));
  }
  Buffer tail = stream.read_up_to(max_footer_bytes);
  while (!stream.peek(1).empty()) {
    Buffer next = stream.read_up_to(max_footer_bytes);
    if (next.size() < max_footer_bytes) {
      tail.append(next.bytes());
    } else {
      tail = std::move(next);
    }
  }
  return tail;
}

bool is_parquet(Bytes head, std::string_view name) {
  return has_at(head, 0, "PAR1") || name.ends_with(".parquet");
}

std::unique_ptr<Reader> open_parquet(Stream& stream, std::string_view /*path*/, const ReadOptions& /*options*/) {
  if (const auto what = failed_download(stream.peek(sniff_bytes)))
    return only({"", Rejected{ProblemKind::not_an_image, std::string(*what)}});
  if (is_metadata_table(read_tail(stream).bytes())) return only({"", Skipped{"imageless Parquet file"}});
  return only({"", Rejected{ProblemKind::unsupported, "Parquet is not supported; " + std::string(parquet_hint)}});
}

}  // namespace

extern const Format parquet_format{
    .name = "Parquet file", .extensions = ".parquet", .matches = is_parquet, .open = open_parquet};

}  // namespace pixstat
