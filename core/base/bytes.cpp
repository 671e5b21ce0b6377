#include "core/base/bytes.hpp"

#include <algorithm>
#include <new>

namespace pixstat::inline base {

void swap_byte_order(MutableBytes samples, size_t sample_bytes) {
  uint8_t* const data = samples.data();
  if (sample_bytes == 2) {  // The usual case, in a form that the compiler vectorises.
    for (size_t i = 0; i < samples.size() / 2; ++i) std::swap(data[2 * i], data[2 * i + 1]);
    return;
  }
  for (size_t i = 0; i < samples.size(); i += sample_bytes) std::reverse(data + i, data + i + sample_bytes);
}

Buffer& Buffer::operator=(Buffer&& other) noexcept {
  data_ = std::move(other.data_);
  size_ = std::exchange(other.size_, 0);
  capacity_ = std::exchange(other.capacity_, 0);
  return *this;
}

void Buffer::resize(size_t size) {
  if (size > capacity_) {
    const size_t capacity = std::max(size, capacity_ + capacity_ / 2);
    uint8_t* const old = data_.release();
    auto* const grown = static_cast<uint8_t*>(std::realloc(old, capacity));
    data_.reset(grown != nullptr ? grown : old);
    if (grown == nullptr) throw std::bad_alloc();
    capacity_ = capacity;
  }
  size_ = size;
}

void Buffer::append(Bytes bytes) {
  const size_t end = size_;
  resize(end + bytes.size());
  std::copy(bytes.begin(), bytes.end(), data() + end);
}

}  // namespace pixstat::inline base
