#include "core/base/temporary_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

namespace pixstat::inline base {

File temporary_file(std::string_view user) try {
  std::string name = std::filesystem::temp_directory_path() / "pixstat-XXXXXX";
  File file(::mkostemp(name.data(), O_CLOEXEC));
  std::filesystem::remove(name);
  return file;
} catch (const std::system_error& error) {
  throw Error(Failure::data, std::string(user) + " needs a temporary file; set TMPDIR: " + error.code().message());
}

bool has_temporary_folder() {
  std::error_code missing;
  return ::access(std::filesystem::temp_directory_path(missing).c_str(), W_OK) == 0;
}

}  // namespace pixstat::inline base
