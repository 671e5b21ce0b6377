#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "core/base/text.hpp"

namespace pixstat {

/// A model or a config that cannot be used. The message follows the file's name: "is cut short".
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

/// Refuses what is no regular file, and what a failed download leaves.
File open_model_file(const std::string& path);

/// Refuses more than `max_bytes`, as soon as that shows.
std::string read_whole(const File& file, uint64_t max_bytes);

}  // namespace pixstat
