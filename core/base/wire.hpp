#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

// Varints and the fields of a protocol buffer. libprotobuf would slow every start, and conda-forge has no protozero.
namespace pixstat::inline base {

struct BadWire : std::invalid_argument {
  BadWire() : invalid_argument("its encoded numbers are damaged") {}
};

inline void add_varint(std::string& bytes, uint64_t value) {
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  bytes += static_cast<char>(value);
}

// Each `take_` removes what it returns from the start of `rest`, or throws BadWire.

inline std::string_view take_bytes(std::string_view& rest, uint64_t size) {
  if (size > rest.size()) throw BadWire();
  return std::exchange(rest, rest.substr(size)).substr(0, size);
}

inline uint64_t take_varint(std::string_view& rest) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<uint8_t>(take_bytes(rest, 1)[0]);
    value |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
  throw BadWire();
}

/// Small negative numbers become small ones.
inline uint64_t to_zigzag(int64_t value) {
  return static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63);
}

inline int64_t from_zigzag(uint64_t value) {
  return static_cast<int64_t>(value >> 1 ^ (0 - (value & 1)));
}

struct WireField {
  uint32_t number = 0;
  /// With its tag.
  std::string_view whole;
  /// Of a string, a message or packed numbers.
  std::optional<std::string_view> contents;
  std::optional<uint64_t> integer;
  /// The bytes of a number of fixed size.
  std::string_view fixed;
};

inline WireField take_field(std::string_view& rest) {
  const std::string_view start = rest;
  const uint64_t tag = take_varint(rest);
  if (tag < 8 || tag > UINT32_MAX) throw BadWire();
  WireField field{static_cast<uint32_t>(tag >> 3)};
  if (const uint64_t type = tag & 7; type == 0) {
    field.integer = take_varint(rest);
  } else if (type == 2) {
    const uint64_t size = take_varint(rest);
    field.contents = take_bytes(rest, size);
  } else if (type == 1 || type == 5) {
    field.fixed = take_bytes(rest, type == 1 ? 8 : 4);
  } else {
    throw BadWire();
  }
  field.whole = start.substr(0, start.size() - rest.size());
  return field;
}

}  // namespace pixstat::inline base
