// Arrow's IPC formats: the stream, which Hugging Face's datasets writes, and the file, which is also called Feather.
#include "core/formats/format.hpp"
#include "core/formats/tables/table.hpp"
#include "core/fs/random_access.hpp"

namespace pixstat::inline formats {
namespace {

/// A stream has no signature. It begins with a mark, the padded size of its schema, and the offset of that one's root.
bool is_arrow_stream(Bytes head) {
  if (head.size() < 12 || !has_at(head, 0, "\xFF\xFF\xFF\xFF")) return false;
  const auto size = load_little_endian<uint32_t>(&head[4]);
  const auto root = load_little_endian<uint32_t>(&head[8]);
  return size % 8 == 0 && root % 4 == 0 && root > 0 && root < std::min(size, 64U);
}

bool is_arrow(Bytes head, std::string_view /*name*/) {
  return has_signature(head, {"ARROW1", "FEA1"}) || is_arrow_stream(head);
}

std::unique_ptr<Reader> open_arrow(Stream& stream, std::string_view path, const ReadOptions& options) {
  if (has_at(stream.peek(4), 0, "FEA1"))
    return only({"", Failed{ProblemKind::unsupported, "version 1 of Feather is not supported; save it as version 2"}});
  return open_table(random_access(stream), path, options);
}

}  // namespace

extern const Format arrow_format{.name = "Arrow file",
                                 .extensions = arrow_extensions,
                                 .matches = is_arrow,
                                 .open = open_arrow,
                                 .takes_conditions = true,
                                 .reader_id = arrow_id};

}  // namespace pixstat::inline formats
