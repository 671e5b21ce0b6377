#pragma once

#include <string>

#include "core/fs/byte_source.hpp"

namespace pixstat {

/// Throws BadImage, with this reason, unless the file is valid.
void require(bool is_valid, const char* reason = "it is damaged");
[[noreturn]] void throw_cut_short(const std::string& detail);

/// For an arrow::Result.
template <class Result>
auto value_of(Result result) {
  if (!result.ok()) require(false, result.status().message().c_str());
  return std::move(result).ValueUnsafe();
}

/// The file, as the current request reaches it.
struct Input {
  const ByteSource* source = nullptr;
  /// How much is worth reading at once.
  uint64_t read_bytes = 0;

  uint64_t size() const { return source->size(); }
  /// Throws unless the file has these bytes.
  void require_range(uint64_t offset, uint64_t count) const;
  std::string read(uint64_t offset, uint64_t count) const;
  void read(uint64_t offset, MutableBytes into) const;
};

/// A buffer that slides over a part of the file.
class FileWindow {
 public:
  /// It reads nothing past `end`.
  FileWindow(const Input& input, uint64_t end) : input_(input), end_(end) {}

  /// At least `count` bytes from `offset` on, and perhaps more. They are valid until the next call.
  Bytes at(uint64_t offset, uint64_t count = 1);
  const Input& input() const { return input_; }

 private:
  const Input& input_;
  uint64_t end_;
  uint64_t start_ = 0;
  Buffer buffer_;
};

}  // namespace pixstat
