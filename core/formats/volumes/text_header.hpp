#pragma once

#include <map>

#include "core/formats/arrays/strided_array.hpp"

namespace pixstat::inline formats {

/// The lines at the start of a file. Calls throw BadImage.
class HeaderLines {
 public:
  explicit HeaderLines(const ByteSource& file, uint64_t start = 0) : file_(file), position_(start) {}

  /// Without its end. None at the end of the file.
  std::optional<std::string> next();
  /// Where the next line begins.
  uint64_t position() const { return position_; }

 private:
  const ByteSource& file_;
  uint64_t position_;
  uint64_t bytes_read_ = 0;
  Buffer buffer_;
  std::string_view unread_;
};

/// A header's fields. Case and spaces do not matter in their names. Calls throw BadImage for a bad value.
class HeaderFields {
 public:
  /// Takes "name = value", and ignores a line without the separator.
  void add(std::string_view line, char separator);

  bool has(std::string_view name) const;
  /// Empty if it is absent.
  std::string_view text(std::string_view name) const;
  /// The field must be present, unless there is a fallback.
  uint64_t count(std::string_view name, std::optional<uint64_t> fallback = std::nullopt) const;
  /// The field must have `rank` of them.
  Shape counts(std::string_view name, uint64_t rank) const;
  std::vector<double> numbers(std::string_view name) const;

  BadImage invalid(std::string_view name) const;
  BadImage unsupported(std::string_view name) const;

 private:
  std::map<std::string, std::string> fields_;
};

/// The parts between any of the separators, trimmed, without the empty ones.
std::vector<std::string_view> header_words(std::string_view text, std::string_view separators = " \t");

struct NamedType {
  /// In lower case, between commas.
  std::string_view names;
  StoredType type;
};

/// The type that this field names. Throws BadImage.
StoredType named_type(const HeaderFields& fields, std::string_view name, std::span<const NamedType> types);

}  // namespace pixstat::inline formats
