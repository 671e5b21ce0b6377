#include "core/formats/chunked/codecs.hpp"

#include <blosc.h>
#include <isa-l/crc.h>
#include <libdeflate.h>
#include <lz4.h>
#include <zstd.h>
#include <zstd_errors.h>
extern "C" {
#include <liblzf/lzf.h>
}

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>
#include <optional>

#include "core/base/error.hpp"
#include "core/base/handle.hpp"

namespace pixstat::inline formats {
namespace {

/// How many bytes a codec wrote. None if its input is damaged.
using Written = std::optional<size_t>;

Written inflate_chunk(Bytes from, MutableBytes into, bool is_gzip) {
  thread_local const Handle<libdeflate_decompressor, libdeflate_free_decompressor> state(
      allocated(libdeflate_alloc_decompressor()));
  const auto decompress = is_gzip ? libdeflate_gzip_decompress : libdeflate_zlib_decompress;
  size_t size = 0;
  const auto status = decompress(state.get(), from.data(), from.size(), into.data(), into.size(), &size);
  return status == LIBDEFLATE_SUCCESS ? Written(size) : std::nullopt;
}

Written undo_zstd(Bytes from, MutableBytes into) {
  thread_local const Handle<ZSTD_DCtx, ZSTD_freeDCtx> state(allocated(ZSTD_createDCtx()));
  const size_t size = ZSTD_decompressDCtx(state.get(), into.data(), into.size(), from.data(), from.size());
  if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation) throw std::bad_alloc();
  return ZSTD_isError(size) == 0 ? Written(size) : std::nullopt;
}

Written undo_blosc(Bytes from, MutableBytes into) {
  size_t claimed = 0;
  if (blosc_cbuffer_validate(from.data(), from.size(), &claimed) != 0 || claimed > into.size()) return std::nullopt;
  errno = 0;
  const int size = blosc_decompress_ctx(from.data(), into.data(), claimed, 1);
  if (size <= 0 && errno == ENOMEM) throw std::bad_alloc();  // Its result is the same as for damage.
  return size > 0 ? Written(size) : std::nullopt;
}

Written undo_lz4_block(Bytes from, MutableBytes into) {
  const int size = LZ4_decompress_safe(as_text(from).data(), reinterpret_cast<char*>(into.data()),
                                       static_cast<int>(from.size()), static_cast<int>(into.size()));
  return size >= 0 ? Written(size) : std::nullopt;
}

/// The whole size and a block's size come first. Each block has its stored size in front.
Written undo_hdf5_lz4(Bytes from, MutableBytes into) {
  if (from.size() < 12) return std::nullopt;
  const auto size = load_big_endian<uint64_t>(from.data());
  const size_t block_bytes = load_big_endian<uint32_t>(&from[8]);
  if (size > into.size() || block_bytes == 0) return std::nullopt;
  from = from.subspan(12);
  for (size_t done = 0; done < size; done += block_bytes) {
    if (from.size() < 4 || load_big_endian<uint32_t>(from.data()) > from.size() - 4) return std::nullopt;
    const Bytes stored = from.subspan(4, load_big_endian<uint32_t>(from.data()));
    const MutableBytes block = into.subspan(done, std::min(block_bytes, size - done));
    if (stored.size() == block.size()) {
      std::ranges::copy(stored, block.begin());
    } else if (undo_lz4_block(stored, block) != block.size()) {
      return std::nullopt;
    }
    from = from.subspan(4 + stored.size());
  }
  return size;
}

/// `Size` is a constant for the usual sizes, so that the loop is vectorised.
template <class Size>
// NOLINTNEXTLINE(readability-non-const-parameter): clang-tidy 14 misses a write at an index of a dependent type
void interleave_bytes(const uint8_t* __restrict from, uint8_t* __restrict into, size_t count, Size size) {
  for (size_t i = 0; i < count; ++i) {
    for (size_t byte = 0; byte < size; ++byte) into[i * size + byte] = from[byte * count + i];
  }
}

Written undo_shuffle(Bytes from, MutableBytes into, size_t size) {
  if (size == 0 || from.size() > into.size()) return std::nullopt;
  const size_t count = from.size() / size;
  if (size == 2) {
    interleave_bytes(from.data(), into.data(), count, std::integral_constant<size_t, 2>());
  } else if (size == 4) {
    interleave_bytes(from.data(), into.data(), count, std::integral_constant<size_t, 4>());
  } else if (size == 8) {
    interleave_bytes(from.data(), into.data(), count, std::integral_constant<size_t, 8>());
  } else {
    interleave_bytes(from.data(), into.data(), count, size);
  }
  std::ranges::copy(from.subspan(count * size), into.subspan(count * size).begin());
  return from.size();
}

template <class Sum, class Step>
void add_up_steps(Bytes from, MutableBytes into) {
  Sum sum = 0;
  for (size_t i = 0; i < from.size() / sizeof(Step); ++i) {
    Step step = 0;
    std::memcpy(&step, &from[i * sizeof step], sizeof step);
    sum = static_cast<Sum>(sum + static_cast<Sum>(step));
    std::memcpy(&into[i * sizeof sum], &sum, sizeof sum);
  }
}

/// Calls `use` with an unsigned zero of the size of this NumPy type.
template <class Use>
void with_unsigned_like(std::string_view type, Use use) {
  if (type[2] == '1') return use(uint8_t{});
  if (type[2] == '2') return use(uint16_t{});
  return type[2] == '4' ? use(uint32_t{}) : use(uint64_t{});
}

Written undo_delta(const Codec& codec, MutableBytes from, MutableBytes into) {
  const auto step_bytes = static_cast<size_t>(codec.step_type[2] - '0');
  const auto value_bytes = static_cast<size_t>(codec.type[2] - '0');
  const size_t size = from.size() / step_bytes * value_bytes;
  if (from.size() % step_bytes != 0 || size > into.size()) return std::nullopt;
  if (codec.step_type[0] == '>' && step_bytes > 1) swap_byte_order(from, step_bytes);
  if (codec.type[1] == 'f') {
    value_bytes == 4 ? add_up_steps<float, float>(from, into) : add_up_steps<double, double>(from, into);
  } else {
    with_unsigned_like(codec.type, [&]<class Sum>(Sum) {
      with_unsigned_like(codec.step_type, [&]<class Step>(Step) {
        codec.step_type[1] == 'i' ? add_up_steps<Sum, std::make_signed_t<Step>>(from, into)
                                  : add_up_steps<Sum, Step>(from, into);
      });
    });
  }
  if (codec.type[0] == '>' && value_bytes > 1) swap_byte_order(into.first(size), value_bytes);
  return size;
}

/// As HDF5 has it: over big-endian words, with sums in ones' complement.
uint32_t fletcher32_of(Bytes bytes) {
  const auto fold = [](uint64_t sum) { return sum == 0 ? 0 : (sum - 1) % 65535 + 1; };
  uint64_t low = 0;
  uint64_t high = 0;
  for (size_t at = 0; at < bytes.size();) {
    for (const size_t end = std::min(bytes.size(), at + (size_t{1} << 20)); at < end; at += 2) {
      low += uint64_t{bytes[at]} << 8 | (at + 1 < end ? bytes[at + 1] : 0U);
      high += low;
    }
    low = fold(low);
    high = fold(high);
  }
  return static_cast<uint32_t>(high << 16 | low);
}

uint32_t checksum_of(Codec::Kind kind, MutableBytes bytes) {
  switch (kind) {
    case Codec::Kind::crc32c:
      return ~crc32_iscsi(bytes.data(), static_cast<int>(bytes.size()), ~0U);
    case Codec::Kind::crc32:
      return libdeflate_crc32(0, bytes.data(), bytes.size());
    case Codec::Kind::adler32:
      return libdeflate_adler32(1, bytes.data(), bytes.size());
    default:
      return fletcher32_of(bytes);
  }
}

void remove_checksum(const Codec& codec, Buffer& bytes) {
  if (bytes.size() < 4) throw BadImage(ProblemKind::corrupt, "a chunk is cut short");
  const size_t size = bytes.size() - 4;
  const MutableBytes data = bytes.writable().subspan(codec.is_first ? 4 : 0, size);
  if (checksum_of(codec.kind, data) != load_little_endian<uint32_t>(bytes.data() + (codec.is_first ? 0 : size)))
    throw BadImage(ProblemKind::corrupt, "a chunk has a wrong checksum");
  if (codec.is_first) std::memmove(bytes.data(), data.data(), size);
  bytes.resize(size);
}

Written undo_codec(const Codec& codec, MutableBytes from, MutableBytes into) {
  switch (codec.kind) {
    case Codec::Kind::zlib:
    case Codec::Kind::gzip:
      return inflate_chunk(from, into, codec.kind == Codec::Kind::gzip);
    case Codec::Kind::zstd:
      return undo_zstd(from, into);
    case Codec::Kind::blosc:
      return undo_blosc(from, into);
    case Codec::Kind::lz4:  // Its size comes first.
      return from.size() > 4 ? undo_lz4_block(from.subspan(4), into) : std::nullopt;
    case Codec::Kind::hdf5_lz4:
      return undo_hdf5_lz4(from, into);
    case Codec::Kind::lzf:
      return lzf_decompress(from.data(), static_cast<unsigned>(from.size()), into.data(),
                            static_cast<unsigned>(into.size()));
    case Codec::Kind::shuffle:
      return undo_shuffle(from, into, codec.element_bytes);
    default:
      return undo_delta(codec, from, into);
  }
}

}  // namespace

void decode_chunk(const std::vector<Codec>& codecs, uint64_t skipped, size_t size, Buffer& bytes, Buffer& scratch) {
  const auto damaged = [] { return BadImage(ProblemKind::corrupt, "a chunk is cut short or damaged"); };
  for (size_t i = codecs.size(); i-- > 0;) {
    const Codec& codec = codecs[i];
    if ((skipped >> i & 1) != 0) continue;
    if (bytes.size() == 0 || bytes.size() > INT_MAX) throw damaged();
    if (codec.is_checksum()) {
      remove_checksum(codec, bytes);
      continue;
    }
    scratch.resize(size + size / 8 + 1024);  // An earlier codec may have made the data a little larger.
    const Written written = undo_codec(codec, bytes.writable(), scratch.writable());
    if (!written) throw damaged();
    scratch.resize(*written);
    std::swap(bytes, scratch);
  }
  if (bytes.size() != size) throw damaged();
}

}  // namespace pixstat::inline formats
