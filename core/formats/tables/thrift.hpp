#pragma once

#include <protozero/exception.hpp>
#include <protozero/varint.hpp>

#include <cstdint>
#include <string_view>
#include <utility>

namespace pixstat {

/// Reads Thrift's compact protocol, as far as Parquet's schema and page headers use it. It throws protozero::exception.
class ThriftCursor {
 public:
  enum Type : uint8_t { stop, yes, no, byte, i16, i32, i64, binary = 8, list, structure = 12 };

  explicit ThriftCursor(std::string_view text) : rest_(text) {}

  size_t remaining() const { return rest_.size(); }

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

}  // namespace pixstat
