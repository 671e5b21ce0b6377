// The numbers of the fields are those of PageHeader in parquet.thrift.
#include "helpers/arrow/parquet_page.hpp"

#include <arrow/util/crc32.h>

#include <array>

#include "core/formats/tables/thrift.hpp"

namespace pixstat {
namespace {

/// Statistics may hold two whole values.
constexpr uint64_t max_page_header_bytes = uint64_t{256} << 20;

/// The 32-bit and boolean fields of a structure, by their numbers.
using ThriftFields = std::array<std::optional<uint32_t>, 9>;

/// The fields of a structure within it go to `inner`.
void read_fields(ThriftCursor& cursor, ThriftFields& fields, ThriftFields* inner) {
  uint64_t id = 0;
  for (ThriftCursor::Type type{}; (type = cursor.field(id)) != ThriftCursor::stop;) {
    const bool is_known = id < fields.size();
    if (is_known && type == ThriftCursor::i32) {
      fields.at(id) = static_cast<uint32_t>(from_zigzag(cursor.number()));
    } else if (is_known && (type == ThriftCursor::yes || type == ThriftCursor::no)) {
      fields.at(id) = type == ThriftCursor::yes ? 1 : 0;
    } else if (is_known && type == ThriftCursor::structure && inner != nullptr) {
      read_fields(cursor, *inner, nullptr);
    } else {
      cursor.skip(type);
    }
  }
}

struct PageHeader {
  ThriftFields outer;
  /// Those of the header of the page's own type.
  ThriftFields inner;
  uint64_t size = 0;
};

PageHeader read_page_header(FileWindow& window, uint64_t offset, uint64_t end) {
  for (uint64_t wanted = 1;;) {
    const Bytes bytes = window.at(offset, wanted);
    try {
      PageHeader header;
      ThriftCursor cursor(as_text(bytes));
      read_fields(cursor, header.outer, &header.inner);
      header.size = bytes.size() - cursor.remaining();
      return header;
    } catch (const BadWire& error) {
      wanted = std::min({4 * bytes.size(), end - offset, max_page_header_bytes});
      require(error.is_cut && wanted > bytes.size(), "a page's header is damaged");
    }
  }
}

uint32_t required(const std::optional<uint32_t>& field, uint32_t most = INT32_MAX) {
  require(field && *field <= most, "a page's header is damaged");
  return field.value_or(0);
}

uint32_t checksum_of(FileWindow& window, const StoredRange& range) {
  uint32_t sum = 0;
  for (uint64_t done = 0; done < range.size;) {
    const uint64_t count = std::min(range.size - done, window.input().read_bytes);
    sum = arrow::internal::crc32(sum, window.at(range.offset + done, count).data(), count);
    done += count;
  }
  return sum;
}

std::string take_levels(FileWindow& window, StoredRange& body, uint64_t size) {
  require(size <= std::min(body.size, body.plain_size));
  std::string levels(as_text(window.at(body.offset, size).first(size)));
  body = {body.offset + size, body.size - size, body.codec, body.plain_size - size};
  return levels;
}

}  // namespace

ParquetPage read_page(FileWindow& window, uint64_t offset, uint64_t end, arrow::Compression::type codec) {
  using parquet::PageType;
  const auto [outer, inner, header_size] = read_page_header(window, offset, end);
  ParquetPage page{static_cast<PageType::type>(required(outer[1], PageType::DATA_PAGE_V2))};
  page.body = {offset + header_size, required(outer[3]), codec, required(outer[2])};
  require(page.body.size <= end - page.body.offset, "a page lies outside its column");
  require(!outer[4] || outer[4] == checksum_of(window, page.body), "a page has a wrong checksum");
  if (page.type == PageType::INDEX_PAGE) return page;

  const bool is_version_2 = page.type == PageType::DATA_PAGE_V2;
  page.values = required(inner[1]);
  page.encoding =
      static_cast<parquet::Encoding::type>(required(inner[is_version_2 ? 4 : 2], parquet::Encoding::UNDEFINED));
  if (is_version_2) {
    page.repetition_levels = take_levels(window, page.body, required(inner[6]));
    page.definition_levels = take_levels(window, page.body, required(inner[5]));
    if (inner[7] == 0U) page.body.codec = arrow::Compression::UNCOMPRESSED;
  }
  return page;
}

}  // namespace pixstat
