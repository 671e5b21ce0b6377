#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/wire.hpp"

namespace pixstat::inline release {

/// One level of a protocol buffer, as views of its fields. Editing at this level keeps every other byte, whatever
/// version of the schema wrote it, and spares each start of pixstat the loading of libprotobuf.
class Proto {
 public:
  /// Throws BadFile.
  explicit Proto(std::string_view bytes);

  std::vector<std::string_view> all(uint32_t number) const;
  /// The last field with this number, as the format specifies; empty if there is none.
  std::string_view text(uint32_t number) const;
  Proto child(uint32_t number) const { return Proto(text(number)); }
  std::optional<uint64_t> integer(uint32_t number) const;
  /// Of a repeated field of varints, whether it is packed or not.
  std::vector<int64_t> integers(uint32_t number) const;
  /// The same for fixed-size numbers, as their bytes.
  std::string fixed(uint32_t number) const;

  /// A copy of the message with `change` applied to each such field. A field is dropped if `change` returns nullopt.
  std::string edited(uint32_t number, const std::function<std::optional<std::string>(std::string_view)>& change) const;

 private:
  std::vector<WireField> fields_;
};

/// An encoded field. A message is its fields one after another.
std::string proto_field(uint32_t number, std::string_view contents);
std::string proto_field(uint32_t number, uint64_t integer);

}  // namespace pixstat::inline release
