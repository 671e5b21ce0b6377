#pragma once

#include <arrow/io/interfaces.h>
#include <arrow/result.h>

#include "core/formats/tables/table_protocol.hpp"
#include "core/fs/byte_source.hpp"

namespace pixstat {

/// Throws BadImage, with this reason, unless the file is valid.
void require(bool is_valid, const char* reason);
[[noreturn]] void throw_cut_short(const std::string& detail);
/// Throws BadImage with Arrow's reason.
[[noreturn]] void throw_failure(const arrow::Status& status);

inline void require_ok(const arrow::Status& status) {
  if (!status.ok()) throw_failure(status);
}

template <class T>
T value_of(arrow::Result<T> result) {
  require_ok(result.status());
  return std::move(result).ValueUnsafe();
}

/// The file, as the current request reaches it.
struct Input {
  const ByteSource* source = nullptr;
  ReadSizes sizes;

  uint64_t size() const { return source->size(); }
  /// Throws unless the file has these bytes.
  void require_range(uint64_t offset, uint64_t count) const;
  std::shared_ptr<arrow::Buffer> read(uint64_t offset, uint64_t count) const;
  /// The last bytes, or all of a shorter file.
  std::string tail(uint64_t count) const;
};

/// A range of the input, as Arrow's readers take a file.
class InputFile : public arrow::io::RandomAccessFile {
 public:
  /// `input` must outlive it.
  InputFile(const Input& input, uint64_t offset, uint64_t size) : input_(input), offset_(offset), size_(size) {}
  explicit InputFile(const Input& input) : InputFile(input, 0, input.size()) {}

  arrow::Result<int64_t> Read(int64_t count, void* into) override;
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t count) override;
  arrow::Status Seek(int64_t position) override;
  arrow::Result<int64_t> Tell() const override { return static_cast<int64_t>(position_); }
  arrow::Result<int64_t> GetSize() override { return static_cast<int64_t>(size_); }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 protected:
  const Input& input_;
  uint64_t position_ = 0;

 private:
  arrow::Status check_count(int64_t count) const;

  uint64_t offset_;
  uint64_t size_;
};

}  // namespace pixstat
