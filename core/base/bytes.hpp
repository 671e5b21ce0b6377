#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

namespace pixstat::inline base {

static_assert(std::endian::native == std::endian::little, "fingerprints and kernels assume little-endian samples");

using Bytes = std::span<const uint8_t>;
using MutableBytes = std::span<uint8_t>;
using Uint128 = __uint128_t;

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline Bytes as_bytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

/// `bytes` must be aligned for T.
template <class T>
std::span<const T> as_samples(Bytes bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

/// Whether `text` stands at `offset`. False where the bytes are too few.
inline bool has_at(Bytes bytes, size_t offset, std::string_view text) {
  return offset <= bytes.size() && as_text(bytes.subspan(offset)).starts_with(text);
}

template <class T>
T load_big_endian(const uint8_t* bytes) {
  uint64_t value = 0;
  for (size_t i = 0; i < sizeof(T); ++i) value = value << 8 | bytes[i];
  return static_cast<T>(value);
}

template <class T>
T load_little_endian(const uint8_t* bytes) {
  uint64_t value = 0;
  for (size_t i = sizeof(T); i-- > 0;) value = value << 8 | bytes[i];
  return static_cast<T>(value);
}

/// Reverses the bytes of each sample in place.
void swap_byte_order(MutableBytes samples, size_t sample_bytes);

/// Owned bytes that, unlike a vector's, are not zeroed: memory is touched only as data arrives.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t size) { resize(size); }
  explicit Buffer(Bytes bytes) { append(bytes); }
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept;
  ~Buffer() = default;

  /// Keeps the contents, and never gives memory back.
  void resize(size_t size);
  void append(Bytes bytes);

  uint8_t* data() { return data_.get(); }
  size_t size() const { return size_; }
  Bytes bytes() const { return {data_.get(), size_}; }
  MutableBytes writable() { return {data_.get(), size_}; }

 private:
  struct Free {
    void operator()(uint8_t* memory) const { std::free(memory); }
  };
  std::unique_ptr<uint8_t, Free> data_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace pixstat::inline base
