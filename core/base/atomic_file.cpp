#include "core/base/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <random>

#include "core/base/address.hpp"
#include "core/base/error.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline base {
namespace {

namespace fs = std::filesystem;

Error cannot_write(const std::string& path, std::error_code code = {errno, std::generic_category()}) {
  return {Failure::data, fmt::format("cannot write {}: {}", printable(path), code.message())};
}

std::string folder_around(const std::string& path) {
  return fs::path(path).parent_path() / ".";
}

/// Such as /dev/stdout or a pipe, which a rename would destroy.
bool is_device(const std::string& path) {
  std::error_code ignored;
  return fs::is_other(fs::status(path, ignored));
}

std::string target_of(const std::string& path) {
  std::error_code ignored;
  return fs::is_symlink(path, ignored) && fs::exists(path, ignored) ? fs::canonical(path).string() : path;
}

}  // namespace

AtomicFileWriter::AtomicFileWriter(std::string path)
    : path_(std::move(path)),
      temporary_(join_path(folder_around(path_), fmt::format(".pixstat-{:08x}", std::random_device()()))),
      file_(create()) {
  struct stat old {};
  if (::stat(path_.c_str(), &old) != 0) return;
  // Only root may keep another's ownership, and some file systems have neither owners nor modes.
  [[maybe_unused]] const int owned = ::fchown(file_.descriptor(), old.st_uid, old.st_gid);
  ::fchmod(file_.descriptor(), old.st_mode & 0777);
}

File AtomicFileWriter::create() {
  if (is_device(path_))
    throw Error(Failure::data, fmt::format("cannot replace {}: it is not a regular file", printable(path_)));
  // A file without a name vanishes with a killed process. NFS has no such files.
  int descriptor = ::open(folder_around(path_).c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
  has_name_ = descriptor < 0;
  if (has_name_) descriptor = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) throw cannot_write(path_);
  return File(descriptor);
}

AtomicFileWriter::~AtomicFileWriter() {
  if (has_name_) ::unlink(temporary_.c_str());
}

void AtomicFileWriter::write(Bytes bytes) const try { file_.write(bytes); } catch (const std::system_error& error) {
  throw cannot_write(path_, error.code());
}

void AtomicFileWriter::rewrite_start(Bytes bytes) const {
  if (::lseek(file_.descriptor(), 0, SEEK_SET) != 0) throw cannot_write(path_);
  write(bytes);
}

void AtomicFileWriter::flush() const {
  if (::fsync(file_.descriptor()) != 0) throw cannot_write(path_);
}

void AtomicFileWriter::commit() {
  flush();
  if (!has_name_ && ::linkat(AT_FDCWD, file_.alias().c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
    throw cannot_write(path_);
  }
  has_name_ = true;
  if (::rename(temporary_.c_str(), path_.c_str()) != 0) throw cannot_write(path_);
  has_name_ = false;
}

void commit_all(std::list<AtomicFileWriter>& files) {
  for (const AtomicFileWriter& file : files) file.flush();
  for (AtomicFileWriter& file : files) file.commit();
}

void write_output(const std::string& path, Bytes contents) {
  stream_output(path, [&](const TakeText& take) { take(as_text(contents)); });
}

void stream_output(const std::string& path, const std::function<void(const TakeText&)>& produce) try {
  if (is_device(path)) {
    const File device(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    return produce([&](std::string_view piece) { device.write(as_bytes(piece)); });
  }
  AtomicFileWriter replacement(target_of(path));
  produce([&](std::string_view piece) { replacement.write(as_bytes(piece)); });
  replacement.commit();
} catch (const std::system_error& error) {
  throw cannot_write(path, error.code());
}

void check_output(const std::string& path, const std::vector<std::string>& inputs) {
  if (path.empty()) throw Error(Failure::usage, "-o needs a file name");
  if (is_address(path)) {
    throw Error(Failure::data, fmt::format("cannot write to the address {}; write a file, and then upload it",
                                           printable(shown_address(path))));
  }
  if (is_device(path)) return;
  std::error_code ignored;
  for (const std::string& input : inputs) {
    if (!fs::equivalent(path, input, ignored)) continue;
    throw Error(Failure::data, fmt::format("cannot write {}: it is also an input of this command, and would be lost",
                                           printable(path)));
  }
  if (fs::is_directory(path, ignored)) throw cannot_write(path, std::make_error_code(std::errc::is_a_directory));
  if (::access(folder_around(target_of(path)).c_str(), W_OK) != 0) throw cannot_write(path);
}

void write_new_output(const std::string& path, Bytes contents) {
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) throw cannot_write(path);
  try {
    File(descriptor).write(contents);
  } catch (const std::system_error& error) {
    ::unlink(path.c_str());
    throw cannot_write(path, error.code());
  }
}

void check_new_output(const std::string& path) {
  std::error_code ignored;
  if (fs::exists(fs::symlink_status(path, ignored)))
    throw Error(
        Failure::data,
        printable(path) + " exists already, and pixstat does not replace it; remove it, or give -o another name");
  check_output(path, {});
}

}  // namespace pixstat::inline base
