#include "helpers/arrow/input.hpp"

#include <cstring>

#include "core/base/error.hpp"

namespace pixstat {

void require(bool is_valid, const char* reason) {
  if (!is_valid) throw BadImage(ProblemKind::corrupt, reason);
}

void throw_cut_short(const std::string& detail) {
  throw BadImage(ProblemKind::truncated, "it is cut short: " + detail);
}

void Input::require_range(uint64_t offset, uint64_t count) const {
  if (offset > size() || count > size() - offset) throw_cut_short("it ends before its data does");
}

std::string Input::read(uint64_t offset, uint64_t count) const {
  require_range(offset, count);
  std::string text(count, '\0');
  read(offset, {reinterpret_cast<uint8_t*>(text.data()), text.size()});
  return text;
}

void Input::read(uint64_t offset, MutableBytes into) const {
  constexpr size_t max_shared_bytes = size_t{16} << 20;
  for (size_t done = 0; done < into.size(); done += max_shared_bytes) {
    const MutableBytes part = into.subspan(done, std::min(max_shared_bytes, into.size() - done));
    if (source->read_at(offset + done, part) < part.size()) throw_cut_short("it ends before its data does");
  }
}

Bytes FileWindow::at(uint64_t offset, uint64_t count) {
  require(offset <= end_ && count <= end_ - offset);
  const size_t held = offset >= start_ && offset - start_ < buffer_.size() ? buffer_.size() - (offset - start_) : 0;
  if (held >= count) return buffer_.bytes().last(held);

  if (held > 0) std::memmove(buffer_.data(), buffer_.bytes().last(held).data(), held);
  start_ = offset;
  buffer_.resize(std::min(std::max(count, input_.read_bytes), end_ - offset));
  input_.read(offset + held, buffer_.writable().subspan(held));
  return buffer_.bytes();
}

}  // namespace pixstat
