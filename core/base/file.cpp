#include "core/base/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <random>
#include <system_error>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace pixstat {
namespace {

namespace fs = std::filesystem;

template <class Call>
size_t system_call(Call call) {
  const auto result = TEMP_FAILURE_RETRY(call());
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return static_cast<size_t>(result);
}

Error cannot_write(const std::string& path, std::error_code code) {
  return {Failure::data, fmt::format("cannot write {}: {}", printable(path), code.message())};
}

/// Such as /dev/stdout or a pipe, which a rename would destroy.
bool is_device(const std::string& path) {
  std::error_code ignored;
  return fs::is_other(fs::status(path, ignored));
}

}  // namespace

File::File(int descriptor) : descriptor_(descriptor) {
  if (descriptor < 0) throw std::system_error(errno, std::generic_category());
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

File File::open(const std::string& path) {
  return File(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK));
}

File File::open_stream(const std::string& path) {
  return File(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
}

File::Status File::status() const {
  struct stat status {};
  system_call([&] { return ::fstat(descriptor_, &status); });
  return {S_ISREG(status.st_mode), static_cast<uint64_t>(status.st_size)};
}

size_t File::read_some(MutableBytes into) const {
  return system_call([&] { return ::read(descriptor_, into.data(), into.size()); });
}

size_t File::read_at(uint64_t offset, MutableBytes into) const {
  size_t done = 0;
  while (done < into.size()) {
    const size_t count = system_call(
        [&] { return ::pread(descriptor_, &into[done], into.size() - done, static_cast<off_t>(offset + done)); });
    if (count == 0) break;
    done += count;
  }
  return done;
}

void File::write(Bytes bytes) const {
  while (!bytes.empty()) {
    bytes = bytes.subspan(system_call([&] { return ::write(descriptor_, bytes.data(), bytes.size()); }));
  }
}

std::string File::alias() const {
  return fmt::format("/proc/self/fd/{}", descriptor_);
}

void replace_file(const std::string& path, Bytes contents) {
  fs::path temporary;
  try {
    if (is_device(path)) return File(::open(path.c_str(), O_WRONLY | O_CLOEXEC)).write(contents);
    const fs::path target = fs::weakly_canonical(path);
    temporary = target.parent_path() / fmt::format(".pixstat-{:08x}", std::random_device()());
    const File file(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (fs::exists(target)) fs::permissions(temporary, fs::status(target).permissions());
    file.write(contents);
    system_call([&] { return ::fsync(file.descriptor()); });
    fs::rename(temporary, target);
  } catch (const std::system_error& error) {
    ::unlink(temporary.c_str());
    throw cannot_write(path, error.code());
  }
}

void check_replaceable(const std::string& path) {
  if (is_device(path)) return;
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) throw cannot_write(path, std::make_error_code(std::errc::is_a_directory));
  const fs::path folder = fs::weakly_canonical(path, ignored).parent_path() / ".";
  if (::access(folder.c_str(), W_OK) != 0) throw cannot_write(path, {errno, std::generic_category()});
}

}  // namespace pixstat
