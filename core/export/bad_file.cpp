#include "core/export/bad_file.hpp"

#include "core/base/failed_download.hpp"

namespace pixstat::inline exporting {

File open_model_file(const std::string& path) {
  File file = File::open(path);
  if (!file.status().regular) throw BadFile("is not a regular file");
  const std::string head = read_part(file, 0, 256);
  // A file of raw weights may start with zeros.
  const auto what = head.starts_with('\0') ? std::nullopt : failed_download(as_bytes(head));
  if (what) throw BadFile("cannot be used: " + std::string(*what));
  return file;
}

std::string read_whole(const File& file, uint64_t max_bytes) {
  const auto check = [&](uint64_t size) {
    if (size > max_bytes) throw BadFile("has more than " + count_of(max_bytes, "byte"));
  };
  check(file.status().size);
  std::string text;
  text.reserve(file.status().size);
  Buffer piece(size_t{256} << 10);
  while (const size_t count = file.read_some(piece.writable())) {
    check(text.size() + count);
    text += as_text(piece.bytes().first(count));
  }
  return text;
}

}  // namespace pixstat::inline exporting
