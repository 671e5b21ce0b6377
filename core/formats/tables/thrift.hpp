#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "core/base/wire.hpp"

namespace pixstat::inline formats {

/// Reads Thrift's compact protocol, as far as Parquet's schema and page headers use it. It throws BadWire.
class ThriftCursor {
 public:
  enum Type : uint8_t { stop, yes, no, byte, i16, i32, i64, binary = 8, list, structure = 12 };

  explicit ThriftCursor(std::string_view text) : rest_(text) {}

  size_t remaining() const { return rest_.size(); }

  std::string_view take(uint64_t size) { return take_bytes(rest_, size); }
  uint64_t number() { return take_varint(rest_); }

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
      throw BadWire(false);
    }
  }

 private:
  std::string_view rest_;
};

}  // namespace pixstat::inline formats
