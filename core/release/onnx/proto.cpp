#include "core/release/onnx/proto.hpp"

#include <protozero/pbf_reader.hpp>
#include <protozero/varint.hpp>

#include "core/export/bad_file.hpp"

namespace pixstat {
namespace {

using protozero::pbf_wire_type;

std::string tag_and_varint(uint32_t number, pbf_wire_type type, uint64_t value) {
  std::string bytes;
  protozero::write_varint(std::back_inserter(bytes), protozero::tag_and_type(number, type));
  protozero::write_varint(std::back_inserter(bytes), value);
  return bytes;
}

}  // namespace

Proto::Proto(std::string_view bytes) try {
  protozero::pbf_reader reader(bytes.data(), bytes.size());
  for (size_t start = 0; reader.next(); start = bytes.size() - reader.length()) {
    Field field{reader.tag()};
    if (reader.wire_type() == pbf_wire_type::length_delimited) {
      const auto view = reader.get_view();
      field.contents.emplace(view.data(), view.size());
    } else if (reader.wire_type() == pbf_wire_type::varint) {
      field.integer = reader.get_uint64();
    } else {
      reader.skip();
    }
    field.whole = bytes.substr(start, bytes.size() - reader.length() - start);
    fields_.push_back(field);
  }
} catch (const protozero::exception&) {
  throw BadFile("is truncated, damaged or not an ONNX model: it is not a complete protocol buffer");
}

std::vector<std::string_view> Proto::all(uint32_t number) const {
  std::vector<std::string_view> found;
  for (const Field& field : fields_) {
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
  for (const Field& field : fields_) {
    if (field.number == number && field.integer) last = field.integer;
  }
  return last;
}

std::vector<int64_t> Proto::integers(uint32_t number) const try {
  std::vector<int64_t> found;
  for (const Field& field : fields_) {
    if (field.number != number) continue;
    if (field.integer) found.push_back(static_cast<int64_t>(*field.integer));
    const std::string_view packed = field.contents.value_or("");
    for (const char* next = packed.begin(); next != packed.end();)
      found.push_back(static_cast<int64_t>(protozero::decode_varint(&next, packed.end())));
  }
  return found;
} catch (const protozero::exception&) {
  throw BadFile("is damaged: a list of numbers is incomplete");
}

std::string Proto::fixed(uint32_t number, size_t size) const {
  std::string bytes;
  for (const Field& field : fields_) {
    if (field.number == number && !field.integer && (field.contents || field.whole.size() > size))
      bytes += field.contents ? *field.contents : field.whole.substr(field.whole.size() - size);
  }
  return bytes;
}

std::string Proto::edited(uint32_t number,
                          const std::function<std::optional<std::string>(std::string_view)>& change) const {
  std::string message;
  for (const Field& field : fields_) {
    if (field.number != number || !field.contents) {
      message += field.whole;
    } else if (const auto contents = change(*field.contents)) {
      message += proto_field(number, *contents);
    }
  }
  return message;
}

std::string proto_field(uint32_t number, std::string_view contents) {
  return tag_and_varint(number, pbf_wire_type::length_delimited, contents.size()).append(contents);
}

std::string proto_field(uint32_t number, uint64_t integer) {
  return tag_and_varint(number, pbf_wire_type::varint, integer);
}

}  // namespace pixstat
