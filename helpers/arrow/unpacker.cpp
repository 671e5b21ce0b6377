#include "helpers/arrow/unpacker.hpp"

#include <arrow/util/compression.h>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"

namespace pixstat {
namespace {

class CodecUnpacker final : public Unpacker {
 public:
  CodecUnpacker(FileWindow& window, const StoredRange& range)
      : window_(window),
        at_(range.offset),
        end_(range.offset + range.size),
        missing_(range.plain_size),
        decompressor_(value_of(value_of(arrow::util::Codec::Create(range.codec))->MakeDecompressor())) {}

  Bytes next() override {
    size_t size = 0;
    while (size == 0) size = decompress(piece_.writable());
    require(size <= missing_);
    missing_ -= size;
    // The checksum follows the last byte.
    for (uint8_t extra = 0; missing_ == 0 && at_ < end_ && !decompressor_->IsFinished();)
      require(decompress({&extra, 1}) == 0);
    return piece_.bytes().first(size);
  }

 private:
  size_t decompress(MutableBytes into) {
    if (decompressor_->IsFinished() && at_ < end_) require(decompressor_->Reset().ok());  // Another frame follows.
    const Bytes input = window_.at(at_, at_ < end_ ? 1 : 0);
    const auto done = value_of(decompressor_->Decompress(static_cast<int64_t>(std::min(input.size(), end_ - at_)),
                                                         input.data(), std::ssize(into), into.data()));
    require(done.bytes_read > 0 || done.bytes_written > 0, "its compressed data ends early");
    at_ += static_cast<uint64_t>(done.bytes_read);
    return static_cast<size_t>(done.bytes_written);
  }

  FileWindow& window_;
  uint64_t at_;
  uint64_t end_;
  uint64_t missing_;
  std::shared_ptr<arrow::util::Decompressor> decompressor_;
  Buffer piece_{size_t{256} << 10};
};

}  // namespace

std::unique_ptr<Unpacker> open_unpacker(FileWindow& window, const StoredRange& range) {
  using enum arrow::Compression::type;
  if (range.codec == SNAPPY) return open_snappy(window, range);
  const bool streams = range.codec == GZIP || range.codec == BROTLI || range.codec == ZSTD || range.codec == LZ4_FRAME;
  return streams ? std::make_unique<CodecUnpacker>(window, range) : nullptr;
}

Buffer unpack_whole(FileWindow& window, const StoredRange& range) {
  if (range.plain_size > limits::decoder_bytes) throw too_many_bytes("a page or a buffer", limits::decoder_bytes);
  FileWindow own(window.input(), range.offset + range.size);  // So that the other does not stay large.
  const Bytes stored = (range.size > window.input().read_bytes ? own : window).at(range.offset, range.size);
  if (range.codec == arrow::Compression::UNCOMPRESSED) return Buffer(stored.first(range.size));
  Buffer plain(range.plain_size);
  const int64_t size = value_of(value_of(arrow::util::Codec::Create(range.codec))
                                    ->Decompress(static_cast<int64_t>(range.size), stored.data(),
                                                 static_cast<int64_t>(plain.size()), plain.data()));
  require(static_cast<uint64_t>(size) == plain.size(), "its compressed data has another size than it states");
  return plain;
}

}  // namespace pixstat
