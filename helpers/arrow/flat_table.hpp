#pragma once

#include <optional>

#include "helpers/arrow/input.hpp"

namespace pixstat {

/// A table in a FlatBuffer, whose fields go by their numbers in the schema. Arrow does not install its own accessors.
/// Each read is checked against the buffer, which must outlive it.
class FlatTable {
 public:
  static FlatTable root(std::string_view buffer) { return FlatTable(buffer, 0).follow(0); }

  template <class T>
  T number(size_t field) const {
    const uint64_t at = place_of(field);
    return at != 0 ? load<T>(at) : T();
  }

  std::optional<FlatTable> table(size_t field) const {
    const uint64_t at = place_of(field);
    return at != 0 ? std::optional(follow(at)) : std::nullopt;
  }

  /// Of a vector.
  uint64_t size(size_t field) const {
    const auto vector = table(field);
    return vector ? load<uint32_t>(vector->at_) : 0;
  }

  FlatTable table_in(size_t field, uint64_t index) const { return follow(element(field, index, 4)); }

  /// The `word`th 64 bits of an element of a vector of numbers or structs, which have `words` of them each.
  uint64_t word_in(size_t field, uint64_t index, size_t word, size_t words) const {
    return load<uint64_t>(element(field, index, 8 * words) + 8 * word);
  }

 private:
  FlatTable(std::string_view buffer, uint64_t at) : buffer_(buffer), at_(at) {}

  template <class T>
  T load(uint64_t at) const {
    require(at < buffer_.size() && sizeof(T) <= buffer_.size() - at, "its metadata is damaged");
    return load_little_endian<T>(&as_bytes(buffer_)[at]);
  }

  FlatTable follow(uint64_t at) const { return {buffer_, at + load<uint32_t>(at)}; }

  /// 0 if the field is absent.
  uint64_t place_of(size_t field) const {
    const uint64_t vtable = at_ - static_cast<uint64_t>(int64_t{load<int32_t>(at_)});
    const uint64_t offset = 4 + 2 * field < load<uint16_t>(vtable) ? load<uint16_t>(vtable + 4 + 2 * field) : 0;
    return offset != 0 ? at_ + offset : 0;
  }

  uint64_t element(size_t field, uint64_t index, size_t bytes) const {
    require(index < size(field), "its metadata is damaged");
    return follow(place_of(field)).at_ + 4 + index * bytes;
  }

  std::string_view buffer_;
  uint64_t at_;
};

}  // namespace pixstat
