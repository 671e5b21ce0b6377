#include "helpers/arrow/input.hpp"

#include <arrow/buffer.h>
#include <fmt/format.h>

#include "core/base/error.hpp"
#include "helpers/arrow/memory.hpp"

namespace pixstat {

void require(bool is_valid, const char* reason) {
  if (!is_valid) throw BadImage(ProblemKind::corrupt, reason);
}

void throw_cut_short(const std::string& detail) {
  throw BadImage(ProblemKind::truncated, "it is cut short: " + detail);
}

void throw_failure(const arrow::Status& status) {
  if (status.IsOutOfMemory()) {
    throw BadImage(
        ProblemKind::too_large,
        fmt::format(
            "a page or a batch needs more than {} GiB of memory, so it must be saved in smaller row groups or batches",
            static_cast<double>(max_pool_bytes) / (1 << 30)));
  }
  const std::string& reason = status.message();
  throw BadImage(ProblemKind::corrupt, "it seems to be damaged: " + reason.substr(0, reason.find('\n')));
}

void Input::require_range(uint64_t offset, uint64_t count) const {
  if (offset > size() || count > size() - offset) throw_cut_short("it ends before its data does");
}

std::shared_ptr<arrow::Buffer> Input::read(uint64_t offset, uint64_t count) const {
  require_range(offset, count);
  return value_of(InputFile(*this, offset, count).Read(static_cast<int64_t>(count)));
}

std::string Input::tail(uint64_t count) const {
  count = std::min(count, size());
  return read(size() - count, count)->ToString();
}

arrow::Status InputFile::check_count(int64_t count) const {
  if (static_cast<uint64_t>(count) <= size_ - position_) return arrow::Status::OK();
  return arrow::Status::IOError("its metadata points outside its data");
}

arrow::Result<int64_t> InputFile::Read(int64_t count, void* into) {
  ARROW_RETURN_NOT_OK(check_count(count));
  for (MutableBytes rest(static_cast<uint8_t*>(into), static_cast<size_t>(count)); !rest.empty();) {
    const size_t part =
        input_.source->read_at(offset_ + position_, rest.first(std::min(rest.size(), input_.sizes.most)));
    if (part == 0) return arrow::Status::IOError("it ends before its data does");
    position_ += part;
    rest = rest.subspan(part);
  }
  return count;
}

arrow::Result<std::shared_ptr<arrow::Buffer>> InputFile::Read(int64_t count) {
  ARROW_RETURN_NOT_OK(check_count(count));
  ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> buffer, arrow::AllocateBuffer(count, memory_pool()));
  ARROW_RETURN_NOT_OK(Read(count, buffer->mutable_data()));
  return buffer;
}

arrow::Status InputFile::Seek(int64_t position) {
  position_ = std::min(static_cast<uint64_t>(position), size_);
  return arrow::Status::OK();
}

}  // namespace pixstat
