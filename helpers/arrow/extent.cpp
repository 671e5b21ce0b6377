#include "helpers/arrow/extent.hpp"

#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/base/temporary_file.hpp"

namespace pixstat {
namespace {

/// Up to this size, one call of the codec is quickest.
constexpr uint64_t max_unstreamed_bytes = uint64_t{2} << 20;
constexpr uint64_t max_held_bytes = uint64_t{16} << 20;

}  // namespace

Extent::Extent(const Input& input, const StoredRange& range)
    : Extent(std::make_shared<FileWindow>(input, range.offset + range.size), range) {}

Extent::Extent(std::shared_ptr<FileWindow> window, const StoredRange& range)
    : window_(std::move(window)), range_(range) {
  window_->input().require_range(range.offset, range.size);
  if (range.codec == arrow::Compression::UNCOMPRESSED) range_.plain_size = range.size;
}

void Extent::append(uint64_t position, uint64_t count, std::string& to) {
  require(position <= size() && count <= size() - position);
  if (count > limits::decoder_bytes / 2) throw too_many_bytes("a cell", limits::decoder_bytes / 2);
  for (const uint64_t end = position + count; position < end;) {
    const std::string_view bytes = as_text(from(position)).substr(0, end - position);
    to += bytes;
    position += bytes.size();
  }
}

std::string Extent::read(uint64_t position, uint64_t count) {
  std::string bytes;
  append(position, count, bytes);
  return bytes;
}

Bytes Extent::from(uint64_t position) {
  if (position >= piece_at_ && position - piece_at_ < piece_.size()) return piece_.subspan(position - piece_at_);
  if (range_.codec == arrow::Compression::UNCOMPRESSED) {
    const bool goes_back = position < std::exchange(piece_at_, position);
    if (!goes_back || size() > max_held_bytes) return window_->at(range_.offset + position);
    load_whole();
    return piece_.subspan(position);
  }
  if (spooled_ || (position < piece_at_ && size() > max_held_bytes && spool())) {
    held_.resize(size_t{64} << 10);
    piece_ = held_.bytes().first(spooled_->read_at(position, held_.writable()));
    piece_at_ = position;
    require(!piece_.empty(), "its temporary file is cut short");
    return piece_;
  }
  if (piece_.empty() && size() > max_unstreamed_bytes) unpacker_ = open_unpacker(*window_, range_);
  while (unpacker_ && position >= piece_at_ + piece_.size()) {
    piece_at_ += piece_.size();
    piece_ = unpacker_->next();
    if (piece_.empty()) break;
  }
  if (piece_.empty() || position < piece_at_) load_whole();
  return piece_.subspan(position - piece_at_);
}

bool Extent::spool() {
  File file = temporary_file("a table's dictionary");
  unpacker_ = open_unpacker(*window_, range_);
  for (uint64_t done = 0; done < size();) {
    const Bytes piece = unpacker_->next();
    if (piece.empty()) return false;
    file.write(piece);
    done += piece.size();
  }
  spooled_.emplace(std::move(file));
  return true;
}

void Extent::load_whole() {
  unpacker_.reset();
  held_ = unpack_whole(*window_, range_);
  piece_ = held_.bytes();
  piece_at_ = 0;
}

}  // namespace pixstat
