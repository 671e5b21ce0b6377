#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline exporting {

/// A model or a config that cannot be used. The message follows the file's name: "is truncated".
class BadFile : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Runs `work`, and turns its BadFile or its failure to read into an Error that names the file.
template <class Work>
decltype(auto) about_file(const std::string& path, Work work) try {
  return work();
} catch (const BadFile& error) {
  throw Error(Failure::data, printable(path + ' ' + error.what()));
} catch (const std::system_error& error) {
  throw cannot_read(path, error.code());
}

/// Rejects anything that is not a regular file, and the remains of a failed download.
File open_model_file(const std::string& path);

/// Of a File or a ByteSource. The result is shorter where the file ends first.
template <class Source>
std::string read_part(const Source& file, uint64_t offset, size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(file.read_at(offset, {reinterpret_cast<uint8_t*>(bytes.data()), size}));
  return bytes;
}

/// Stops with an error as soon as there are more than `max_bytes`.
std::string read_whole(const File& file, uint64_t max_bytes);

}  // namespace pixstat::inline exporting
