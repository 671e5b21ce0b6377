#include "core/fs/random_access.hpp"

#include "core/base/temporary_file.hpp"

namespace pixstat::inline fs {

SharedBytes random_access(Stream& stream) {
  if (SharedBytes file = stream.whole_file()) return file;
  constexpr size_t max_held_bytes = size_t{1} << 20;
  if (stream.peek(max_held_bytes).size() == max_held_bytes) return spool(stream, UINT64_MAX);
  return std::make_shared<MemorySource>(stream.read_up_to(max_held_bytes));
}

SharedBytes spool(Stream& stream, uint64_t size) {
  File file = temporary_file("a large image, array or clip");
  Buffer piece(size_t{1} << 20);
  uint64_t done = 0;
  for (size_t count = 1; done < size && count > 0; done += count) {
    count = stream.read(piece.writable().first(std::min(piece.size(), size - done)));
    file.write(piece.bytes().first(count));
  }
  return std::make_shared<FileSource>(std::move(file), done);
}

}  // namespace pixstat::inline fs
