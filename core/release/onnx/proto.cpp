#include "core/release/onnx/proto.hpp"

#include "core/export/bad_file.hpp"

namespace pixstat::inline release {
namespace {

std::string tag_and_varint(uint32_t number, bool is_length, uint64_t value) {
  std::string bytes;
  add_varint(bytes, uint64_t{number} << 3 | (is_length ? 2U : 0U));
  add_varint(bytes, value);
  return bytes;
}

}  // namespace

Proto::Proto(std::string_view bytes) try {
  while (!bytes.empty()) fields_.push_back(take_field(bytes));
} catch (const BadWire&) {
  throw BadFile("is truncated, damaged or not an ONNX model: it is not a complete protocol buffer");
}

std::vector<std::string_view> Proto::all(uint32_t number) const {
  std::vector<std::string_view> found;
  for (const WireField& field : fields_) {
    if (field.number == number && field.contents) found.push_back(*field.contents);
  }
  return found;
}

std::string_view Proto::text(uint32_t number) const {
  const auto found = all(number);
  return found.empty() ? std::string_view() : found.back();
}

std::optional<uint64_t> Proto::integer(uint32_t number) const {
  std::optional<uint64_t> last;
  for (const WireField& field : fields_) {
    if (field.number == number && field.integer) last = field.integer;
  }
  return last;
}

std::vector<int64_t> Proto::integers(uint32_t number) const try {
  std::vector<int64_t> found;
  for (const WireField& field : fields_) {
    if (field.number != number) continue;
    if (field.integer) found.push_back(static_cast<int64_t>(*field.integer));
    for (std::string_view packed = field.contents.value_or(""); !packed.empty();)
      found.push_back(static_cast<int64_t>(take_varint(packed)));
  }
  return found;
} catch (const BadWire&) {
  throw BadFile("is damaged: a list of numbers is incomplete");
}

std::string Proto::fixed(uint32_t number) const {
  std::string bytes;
  for (const WireField& field : fields_) {
    if (field.number == number) bytes += field.contents.value_or(field.fixed);
  }
  return bytes;
}

std::string Proto::edited(uint32_t number,
                          const std::function<std::optional<std::string>(std::string_view)>& change) const {
  std::string message;
  for (const WireField& field : fields_) {
    if (field.number != number || !field.contents) {
      message += field.whole;
    } else if (const auto contents = change(*field.contents)) {
      message += proto_field(number, *contents);
    }
  }
  return message;
}

std::string proto_field(uint32_t number, std::string_view contents) {
  return tag_and_varint(number, true, contents.size()).append(contents);
}

std::string proto_field(uint32_t number, uint64_t integer) {
  return tag_and_varint(number, false, integer);
}

}  // namespace pixstat::inline release
