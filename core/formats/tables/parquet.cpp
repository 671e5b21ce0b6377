// Where the helper program is not installed, the schema in the footer still tells a Parquet file of metadata. The file
// ends in the footer, its length and "PAR1".
#include "core/conventions/words.hpp"
#include "core/formats/format.hpp"
#include "core/formats/tables/table.hpp"
#include "core/formats/tables/thrift.hpp"
#include "core/fs/random_access.hpp"

namespace pixstat::inline formats {
namespace {

constexpr size_t max_footer_bytes = size_t{16} << 20;
constexpr size_t trailer_bytes = 8;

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

/// Empty if it is missing or past the limit.
Buffer read_parquet_footer(const ByteSource& file) {
  Buffer trailer(trailer_bytes);
  if (file.size() < trailer_bytes || file.read_at(file.size() - trailer_bytes, trailer.writable()) < trailer_bytes ||
      !has_at(trailer.bytes(), 4, "PAR1")) {
    return {};
  }
  const auto size = load_little_endian<uint32_t>(trailer.data());
  if (size > std::min(file.size() - trailer_bytes, max_footer_bytes)) return {};
  Buffer footer(size);
  footer.resize(file.read_at(file.size() - trailer_bytes - size, footer.writable()));
  return footer;
}

/// Only a footer that can be read shows that there are no images.
bool is_metadata_table(const ByteSource& file) try {
  const Buffer footer = read_parquet_footer(file);
  ThriftCursor cursor(as_text(footer.bytes()));
  uint64_t id = 0;
  cursor.skip(cursor.field(id));  // The version.
  if (cursor.field(id) != ThriftCursor::list || id != 2) return false;
  for (uint64_t count = cursor.list_size(); count > 0; --count) {
    if (is_image_column(cursor)) return false;
  }
  return true;
} catch (const BadWire&) {
  return false;
}

/// "PARE" begins an encrypted file, but also a CSV whose first column is PARENT.
bool is_parquet(Bytes head, std::string_view name) {
  return has_at(head, 0, "PAR1") || (has_at(head, 0, "PARE") && is_table_name(name));
}

std::unique_ptr<Reader> open_parquet(Stream& stream, std::string_view /*path*/, const ReadOptions& options) {
  SharedBytes file = random_access(stream);
  if (!can_read_tables() && is_metadata_table(*file)) return only({"", Skipped{"imageless table"}});
  return open_table(std::move(file), options);
}

}  // namespace

extern const Format parquet_format{
    .name = "Parquet file", .extensions = parquet_extensions, .matches = is_parquet, .open = open_parquet};

}  // namespace pixstat::inline formats
