#include "core/base/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline base {
namespace {

// The headers of Linux 4 lack these two.
constexpr long cifs_magic = 0xFF534D42;
constexpr long smb2_magic = 0xFE534D42;

template <class Call>
size_t system_call(Call call) {
  const auto result = TEMP_FAILURE_RETRY(call());
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return static_cast<size_t>(result);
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
  const auto time_of = [](timespec time) {  // Unsigned, since a time past 2262 wraps.
    return std::chrono::nanoseconds(static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 +
                                    static_cast<uint64_t>(time.tv_nsec));
  };
  return {S_ISREG(status.st_mode), static_cast<uint64_t>(status.st_size),
          status.st_dev,           status.st_ino,
          time_of(status.st_mtim), time_of(status.st_ctim)};
}

bool File::has_writer() const {
  // Only a file without writers grants a read lease. One who comes while it is held raises a signal, and the usual
  // SIGIO would end this process.
  ::fcntl(descriptor_, F_SETSIG, SIGURG);
  if (::fcntl(descriptor_, F_SETLEASE, F_RDLCK) == 0) {
    ::fcntl(descriptor_, F_SETLEASE, F_UNLCK);
    return false;
  }
  struct statfs system {};
  if (errno != EAGAIN || ::fstatfs(descriptor_, &system) != 0) return false;
  // These refuse in the same way whenever their server has not delegated the file.
  return system.f_type != NFS_SUPER_MAGIC && system.f_type != cifs_magic && system.f_type != smb2_magic;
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

void File::read_pieces(uint64_t offset, const std::function<void(Bytes)>& use) const {
  Buffer piece(size_t{256} << 10);
  while (const size_t count = read_at(offset, piece.writable())) {
    use(piece.bytes().first(count));
    offset += count;
  }
}

void File::write(Bytes bytes) const {
  while (!bytes.empty()) {
    bytes = bytes.subspan(system_call([&] { return ::write(descriptor_, bytes.data(), bytes.size()); }));
  }
}

std::string File::alias() const {
  return fmt::format("/proc/self/fd/{}", descriptor_);
}

uint64_t allow_all_descriptors() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

bool is_about_the_file(std::error_code code) {
  using enum std::errc;
  return code == no_such_file_or_directory || code == permission_denied || code == operation_not_permitted ||
         code == too_many_symbolic_link_levels || code == not_a_directory || code == filename_too_long ||
         code == no_such_device_or_address;
}

Error cannot_read(std::string_view label, std::error_code code) {
  return {Failure::data, fmt::format("cannot read {}: {}", printable(label), code.message())};
}

}  // namespace pixstat::inline base
