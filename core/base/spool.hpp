#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/base/file.hpp"

namespace pixstat::inline base {

/// A temporary file that several logs share. Any thread may call it. Calls throw Error.
class Spool {
 public:
  /// `user` is what needs it, for messages.
  explicit Spool(std::string user) : user_(std::move(user)) {}

  /// Returns where they begin.
  uint64_t write(std::string_view bytes);
  std::string read(uint64_t offset, size_t size) const;

 private:
  Error failure(std::error_code code) const;

  std::string user_;
  std::mutex mutex_;
  std::optional<File> file_;
  uint64_t size_ = 0;
};

/// Records in their order, of which only the last are in memory.
class SpooledLog {
 public:
  /// Logs that are merged must have the same spool.
  void add(std::string_view record, const std::shared_ptr<Spool>& spool);
  void merge(const SpooledLog& later);
  /// In bytes.
  uint64_t size() const;
  /// Each piece holds whole records.
  void read(const std::function<void(std::string_view piece)>& use) const;

 private:
  void spill();

  std::shared_ptr<Spool> spool_;
  /// Offsets and sizes.
  std::vector<std::pair<uint64_t, size_t>> pieces_;
  std::string last_;
};

}  // namespace pixstat::inline base
