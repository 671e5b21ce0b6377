#include "core/base/spool.hpp"

#include <fmt/format.h>

#include "core/base/temporary_file.hpp"

namespace pixstat::inline base {
namespace {

constexpr size_t spooled_piece_bytes = size_t{128} << 10;

}  // namespace

Error Spool::failure(std::error_code code) const {
  return {Failure::data,
          fmt::format("cannot keep {} in a temporary file: {}; set TMPDIR to another folder", user_, code.message())};
}

uint64_t Spool::write(std::string_view bytes) try {
  const std::lock_guard lock(mutex_);
  if (!file_) file_.emplace(temporary_file(user_));
  file_->write(as_bytes(bytes));
  return std::exchange(size_, size_ + bytes.size());
} catch (const std::system_error& error) {
  throw failure(error.code());
}

std::string Spool::read(uint64_t offset, size_t size) const try {
  std::string bytes(size, '\0');
  file_.value().read_at(offset, {reinterpret_cast<uint8_t*>(bytes.data()), size});
  return bytes;
} catch (const std::system_error& error) {
  throw failure(error.code());
}

void SpooledLog::spill() {
  if (!last_.empty()) pieces_.emplace_back(spool_->write(last_), last_.size());
  last_.clear();
}

void SpooledLog::add(std::string_view record, const std::shared_ptr<Spool>& spool) {
  if (!spool_) spool_ = spool;
  if ((last_ += record).size() >= spooled_piece_bytes) spill();
}

void SpooledLog::merge(const SpooledLog& later) {
  if (!later.pieces_.empty()) spill();
  pieces_.insert(pieces_.end(), later.pieces_.begin(), later.pieces_.end());
  add(later.last_, later.spool_);
}

uint64_t SpooledLog::size() const {
  uint64_t bytes = last_.size();
  for (const auto& [offset, size] : pieces_) bytes += size;
  return bytes;
}

void SpooledLog::read(const std::function<void(std::string_view)>& use) const {
  for (const auto& [offset, size] : pieces_) use(spool_->read(offset, size));
  use(last_);
}

}  // namespace pixstat::inline base
