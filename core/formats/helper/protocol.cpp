#include "core/formats/helper/protocol.hpp"

#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>

namespace pixstat::protocol {
namespace {

struct Datagram {
  Type type;
  decltype(Message::numbers) numbers;
  std::array<char, 4000> text;
};
constexpr size_t header_bytes = offsetof(Datagram, text);

}  // namespace

void send(const File& socket, const Message& message) {
  Datagram datagram{message.type, message.numbers, {}};
  const size_t size = header_bytes + message.text.copy(datagram.text.data(), datagram.text.size());
  // At most one message to a helper is ever pending, so only a faulty helper lets its queue fill up.
  const int flags = message.type == Type::request || message.type == Type::reply ? MSG_DONTWAIT : 0;
  TEMP_FAILURE_RETRY(::send(socket.descriptor(), &datagram, size, flags | MSG_NOSIGNAL));
}

std::optional<Message> receive(const File& socket) {
  Datagram datagram{};
  const ssize_t size = TEMP_FAILURE_RETRY(::recv(socket.descriptor(), &datagram, sizeof datagram, 0));
  if (size < static_cast<ssize_t>(sizeof(Type) + sizeof version)) return std::nullopt;
  const size_t text_bytes = std::max(static_cast<size_t>(size), header_bytes) - header_bytes;
  return Message{datagram.type, datagram.numbers, {datagram.text.data(), text_bytes}};
}

MutableBytes SharedMemory::first(size_t size) {
  if (size > mapped_.size()) {
    unmap();
    if (file_.status().size < size && ::ftruncate(file_.descriptor(), static_cast<off_t>(size)) != 0) {
      throw std::system_error(errno, std::generic_category());
    }
    void* const memory = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.descriptor(), 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr): the system's macro
    mapped_ = {static_cast<uint8_t*>(memory), size};
  }
  return mapped_.first(size);
}

void SharedMemory::trim() {
  constexpr size_t kept_bytes = size_t{64} << 20;
  if (mapped_.size() <= kept_bytes) return;
  ::madvise(&mapped_[kept_bytes], mapped_.size() - kept_bytes, MADV_REMOVE);
  unmap();
}

void SharedMemory::unmap() {
  if (!mapped_.empty()) ::munmap(mapped_.data(), mapped_.size());
  mapped_ = {};
}

}  // namespace pixstat::protocol
