#pragma once

#include <array>
#include <optional>
#include <string>

#include "core/base/file.hpp"
#include "core/image/pixels.hpp"

/// What pixstat and a helper process say to each other. Messages go over a socket. File bytes and pixels go through
/// two areas of shared memory, the input and the output.
namespace pixstat::protocol {

inline constexpr uint64_t version = 5;
/// The helper's descriptors.
inline constexpr int socket_descriptor = 3, input_descriptor = 4, output_descriptor = 5;

/// The comments name the numbers of each message. pixstat sends `request` and `reply`, and the helper all others.
enum class Type : uint64_t {
  hello,    // version. This message is the same in every version.
  request,  // file size, whether the input holds the whole file, whether the sink takes planes, whether it comes
            // from `ask_helper`; the request as text
  reply,    // the result of `read` or `reserve`. To a `block`, it says that the output may be overwritten.
  read,     // offset, size: asks for these bytes in the input
  reserve,  // bytes
  begin,    // width, height, model, type, samples, alpha (2 if premultiplied), white, the bits of nodata or of NaN,
            // depth, whether it has a rescale, the bits of its slope and of its intercept, those of the padding's ends
            // or of NaN; the header's class as text
  block,    // width, height, x, y, x_step, y_step, plane + 1 or 0, z. The output holds its packed rows.
  note,     // Note
  failed,  // ProblemKind, whether it is a NoImage, a system call's errno or 0; the reason as text. It ends the request.
  done,    // for `ask_helper`, the size of the answer in the output
  no_memory,  // An allocation has failed. Any thread may send it at any time.
};

struct Message {
  Type type{};
  std::array<uint64_t, 14> numbers{};
  /// Cut to 4,000 bytes.
  std::string text;
};

/// A send to a closed socket is ignored, since the next `receive` reports that.
void send(const File& socket, const Message& message);
/// Waits. Returns nothing if the socket is closed, or if what arrives is too short for a message. Numbers that
/// are missing are 0, so that any version can read `hello`.
std::optional<Message> receive(const File& socket);

/// The size of a block's row without padding.
inline size_t row_bytes(const PixelBlock& block, const ImageInfo& info) {
  return block.width * (block.plane ? bytes_of(info.type) : info.pixel_bytes());
}

/// A memory file that both processes map. Either may grow it.
class SharedMemory {
 public:
  explicit SharedMemory(File file) : file_(std::move(file)) {}
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory() { unmap(); }

  /// Valid until the next call. Throws std::bad_alloc or std::system_error.
  MutableBytes first(size_t size);
  /// Frees the memory of an unusually large image.
  void trim();
  const File& file() const { return file_; }

 private:
  void unmap();

  File file_;
  MutableBytes mapped_;
};

}  // namespace pixstat::protocol
