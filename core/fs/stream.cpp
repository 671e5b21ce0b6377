#include "core/fs/stream.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "core/fs/byte_source.hpp"

namespace pixstat::inline fs {
namespace {

constexpr size_t piece_bytes = size_t{128} << 10;

class ReportedFile final : public ByteSource {
 public:
  ReportedFile(File file, uint64_t size, std::function<void(uint64_t)> on_read)
      : file_(std::move(file), size), on_read_(std::move(on_read)) {}

  uint64_t size() const override { return file_.size(); }
  size_t read_at(uint64_t offset, MutableBytes into) const override {
    const size_t count = file_.read_at(offset, into);
    on_read_(count);
    return count;
  }

 private:
  FileSource file_;
  std::function<void(uint64_t)> on_read_;
};

}  // namespace

size_t Stream::fetch_next(MutableBytes into) {
  const size_t count = fetch(fetched_, into);
  fetched_ += count;
  return count;
}

size_t Stream::read(MutableBytes into) {
  size_t done = 0;
  while (done < into.size()) {
    const MutableBytes rest = into.subspan(done);
    size_t count = 0;
    if (unread_.empty() && rest.size() >= piece_bytes / 8) {
      count = fetch_next(rest);
    } else {
      const Bytes piece = next_piece();
      count = std::min(piece.size(), rest.size());
      std::copy_n(piece.begin(), count, rest.begin());
      unread_ = piece.subspan(count);
    }
    if (count == 0) break;
    done += count;
  }
  return done;
}

Buffer Stream::read_up_to(uint64_t size) {
  Buffer bytes;
  for (uint64_t step = uint64_t{4} << 20; bytes.size() < size; step *= 2) {
    const size_t done = bytes.size();
    const size_t wanted = std::min(step, size - done);
    bytes.resize(done + wanted);
    const size_t count = read(bytes.writable().subspan(done));
    bytes.resize(done + count);
    if (count < wanted) break;
  }
  return bytes;
}

Bytes Stream::peek(size_t size) {
  size_t held = unread_.size();
  if (held < size) {
    if (held > 0) std::memmove(buffer_.data(), unread_.data(), held);
    buffer_.resize(size);
    for (size_t count = 1; held < size && count > 0; held += count) {
      unread_ = buffer_.bytes().first(held);  // Should the fetch throw.
      count = fetch_next(buffer_.writable().subspan(held));
    }
    unread_ = buffer_.bytes().first(held);
  }
  return unread_.first(std::min(held, size));
}

Bytes Stream::next_piece() {
  if (!unread_.empty()) return std::exchange(unread_, {});
  buffer_.resize(piece_bytes >> halvings_);
  if (halvings_ > 0) --halvings_;
  return buffer_.bytes().first(fetch_next(buffer_.writable()));
}

void Stream::drain() {
  while (!next_piece().empty()) continue;
}

void Stream::seek(uint64_t position) {
  unread_ = {};
  fetched_ = position;
  halvings_ = 6;
}

FileStream::FileStream(File file, std::function<void(uint64_t)> on_read)
    : file_(std::move(file)), on_read_(std::move(on_read)) {
  // Standard input may be a file that has been read in part.
  const File::Status status = file_.status();
  if (status.regular && ::lseek(file_.descriptor(), 0, SEEK_CUR) == 0) size_ = status.size;
}

SharedBytes FileStream::whole_file() const {
  if (!size_) return nullptr;
  return std::make_shared<ReportedFile>(File(::fcntl(file_.descriptor(), F_DUPFD_CLOEXEC, 0)), *size_, on_read_);
}

SharedBytes FileStream::lend(uint64_t offset, uint64_t size) {
  if (!size_) return nullptr;
  if (!lent_file_)
    lent_file_ = std::make_shared<FileSource>(File(::fcntl(file_.descriptor(), F_DUPFD_CLOEXEC, 0)), *size_);
  const uint64_t end = offset + size;
  if (end > position()) on_read_(end - std::max(offset, position()));

  // The kernel does not see that a file is read in order if one thread hops ahead of the others.
  constexpr uint64_t hinted_bytes = uint64_t{2} << 20;
  constexpr uint64_t max_gap_bytes = 8 << 10;  // Headers, and a label in a file of its own.
  // A shard or a sample has only short runs of neighbours, and must not fetch what lies between them.
  lent_in_a_row_ = offset - std::exchange(lent_end_, end) < max_gap_bytes ? lent_in_a_row_ + 1 : 0;
  for (hinted_end_ = std::max(hinted_end_, offset); lent_in_a_row_ >= 16 && hinted_end_ < end + 4 * hinted_bytes;
       hinted_end_ += hinted_bytes) {
    ::posix_fadvise(file_.descriptor(), static_cast<off_t>(hinted_end_), hinted_bytes, POSIX_FADV_WILLNEED);
  }
  return lent_file_;
}

size_t FileStream::fetch(uint64_t position, MutableBytes into) {
  const size_t count = size_ ? file_.read_at(position, into) : file_.read_some(into);
  on_read_(count);
  return count;
}

}  // namespace pixstat::inline fs
